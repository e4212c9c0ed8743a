import numpy as np

from sentwise.report.explanation import Answer, HeatMap, ShownSentence, explanation_page

MARKUP = '</title></script><!--<img src=x onerror="alert(1)">{{ 7 * 7 }}'
TOKENS = ["[CLS]", "falls", "[SEP]", MARKUP, "[SEP]"]
PIXELS = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"


def open_page(page, folder):
    weights = np.zeros((5, 5), np.float32)
    weights[1, 3], weights[0, 0] = 0.1, 1
    method, odd = Answer("method", 0.9), Answer(MARKUP, 0.5)
    content = explanation_page(
        title=MARKUP,
        names={"Model": MARKUP},
        notes=[MARKUP],
        colours={"method": 2, MARKUP: 6},
        tokens=TOKENS,
        sentences=[
            ShownSentence(7, "Falls", range(1, 3), method, method, True),
            ShownSentence(8, f"{MARKUP}\ud800", range(3, 5), method, odd, True),
        ],
        maps=[HeatMap("After fine-tuning", 3, weights)],
    )
    (folder / "page.html").write_bytes(content)
    page.goto((folder / "page.html").as_uri())
    return page.locator(".plot canvas")


def point_at(canvas, row, column):
    cell = canvas.bounding_box()["width"] / 5
    canvas.hover(position={"x": (column + 0.5) * cell, "y": (row + 0.5) * cell})


def test_pointing_at_a_cell_names_its_tokens_sentences_and_weight(page, tmp_path):
    canvas = open_page(page, tmp_path)
    point_at(canvas, 1, 3)
    assert page.locator("#tip p").all_inner_texts() == [
        "falls in sentence 7",
        f"attends to {MARKUP} in sentence 8",
        "Weight 0.10",
    ]
    assert page.locator("li.pointed").count() == 2
    canvas.press("ArrowLeft")
    assert page.locator("#tip bdi").all_inner_texts() == ["falls", "[SEP]"]
    assert page.locator("#tip output").inner_text() == "≤ 0.001"


def test_cells_take_the_legends_colours_whose_lightness_rises_evenly(page, tmp_path):
    cells = np.reshape(open_page(page, tmp_path).evaluate(PIXELS), (5, 5, 4))
    legend = np.reshape(page.locator("#legend canvas").evaluate(PIXELS), (256, 4))
    assert cells[[3, 1, 0], [1, 3, 0]].tolist() == legend[[0, 170, 255]].tolist()
    luminance = ((legend[::51, :3] / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    steps = np.diff(np.cbrt(luminance))
    np.testing.assert_allclose(steps, steps.mean(), rtol=0.1)


def test_sentences_are_bordered_numbered_and_marked_where_context_matters(page, tmp_path):
    open_page(page, tmp_path)
    borders = page.locator(".border").evaluate_all("all => all.map(b => b.getAttribute('d'))")
    assert borders == ["M20.0 0V100M0 20.0H100", "M60.0 0V100M0 60.0H100"]
    assert page.locator(".plot .row").all_text_contents() == ["7", "8"]
    assert page.locator("li:has(.changed) > b").all_inner_texts() == ["8"]


def test_users_text_stays_text_and_fits_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 380, "height": 700})
    open_page(page, tmp_path)
    assert page.locator("img").count() == 0
    assert page.locator("h1").inner_text() == MARKUP
    assert page.locator("#sentence-8 .text").inner_text() == f"{MARKUP}\ufffd"
    assert page.evaluate("document.documentElement.scrollWidth") <= 380

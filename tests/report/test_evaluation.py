import numpy as np

from sentwise import Document, evaluate

MARKUP = '</title></svg><img src=x onerror="alert(1)">{{ 7 * 7 }}'


class Fixed:
    labels = ("method", MARKUP)

    def __init__(self, *rows):
        self._rows = np.array(rows)

    def probabilities(self, document):
        return self._rows


def open_report(page, folder, texts, model, against=None):
    document = Document.from_sentences(texts, id=MARKUP, title=MARKUP)
    for sentence in document.sentences:
        sentence.label = "method"
    evaluate([document], model, against=against).save(folder / "report.html")
    page.goto((folder / "report.html").as_uri())


def test_the_report_has_both_plots_and_the_surest_error_first_in_context(page, tmp_path):
    model = Fixed([0.4, 0.6], [0.9, 0.1], [0.1, 0.9])
    open_report(page, tmp_path, ["First.", "Second.", "Third."], model)
    assert page.locator("#overall dd").first.inner_text() == "33.3%"
    assert page.locator(".confusion .cell text").all_text_contents() == ["1", "2", "0", "0"]
    assert page.locator(".reliability circle").count() == 2
    assert page.locator("#errors .focus span").all_inner_texts() == ["Third.", "First."]
    context = page.locator("#errors article").first.locator(".context span")
    assert context.all_inner_texts() == ["First.", "Second."]
    assert page.locator("#comparison").count() == 0


def test_the_report_lists_disagreements_by_who_is_right(page, tmp_path):
    first, second = Fixed([1, 0], [0, 1], [1, 0]), Fixed([0, 1], [1, 0], [1, 0])
    open_report(page, tmp_path, ["First.", "Second.", "Third."], first, second)
    page.get_by_text("Only the second is right: 1").click()
    assert page.locator("details[open] .focus span").all_inner_texts() == ["Second."]


def test_users_text_stays_text_and_fits_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 380, "height": 700})
    open_report(page, tmp_path, [f"{MARKUP}\ud800", MARKUP], Fixed([0, 1], [1, 0]))
    assert page.locator("img, script").count() == 0
    assert page.locator(".focus span").inner_text() == f"{MARKUP}\ufffd"
    assert page.evaluate("document.documentElement.scrollWidth") <= 380

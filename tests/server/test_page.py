import json
from pathlib import Path

import openpyxl
import pytest

from sentwise.formats.readers.reading import read_labelled

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

ABSTRACT = (Path(__file__).parents[2] / "examples" / "abstract.txt").read_text().strip()


@pytest.fixture
def visit(browser):
    """Opens a server's page. A script's error, a blocked resource or an outside request fails."""
    tab = browser.new_page()
    faults = []

    def on_console(message):
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    def open_page(client, path="/"):
        own = str(client.base_url.join("/"))
        tab.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        tab.on("response", lambda r: r.status == 404 and faults.append(r.url))
        tab.goto(str(client.base_url.join(path)))
        return tab

    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", on_console)
    yield open_page
    tab.close()
    assert faults == []


@pytest.fixture
def page(client, visit):
    return visit(client)


def paste(page, text, button="Label sentences"):
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name=button).click()
    expect(page.locator("#working")).to_be_hidden()


def drop(page, name, text):
    expect(page.locator("#input")).to_be_visible()
    files = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name));"
        " return d; }",
        [name, text],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def roles(page):
    return page.eval_on_selector_all(
        ".sentence", "all => all.map(s => s.closest('.passage').firstChild.textContent)"
    )


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_pasted_text_shows_the_models_roles(page, model):
    paste(page, ABSTRACT)
    sentences = model.label(ABSTRACT).sentences
    expect(page.locator(".sentence")).to_have_text([s.text for s in sentences])
    assert roles(page) == [s.label for s in sentences]


def test_a_summary_shows_the_chosen_sentences(page, model):
    page.get_by_label("Sentences in a summary").fill("2")
    paste(page, ABSTRACT, "Summarise")
    chosen = model.summarize(ABSTRACT, sentences=2).sentences
    expect(page.locator(".chosen")).to_have_text([s.text for s in chosen])
    expect(page.locator("#hint")).to_be_hidden()


def test_a_papers_summary_is_the_commands(page, cli, model_folder, tmp_path):
    paper = tmp_path / "paper.xml"
    paper.write_text(
        "<article><body><sec><title>Methods</title><sec><title>Homes</title>"
        "<p>We enrolled adults in the north last year. We measured weight here at night.</p>"
        "</sec></sec></body></article>"
    )
    drop(page, paper.name, paper.read_text())
    page.get_by_role("button", name="Summarise").click()
    expect(page.locator(".full-text h3")).to_have_text(["Methods", "Homes"])
    page.get_by_label("What to download").select_option(label="CSV, by sentence")
    flags = ["-m", model_folder, "--sentences", 3, "--rows", "sentences"]
    cli("summarize", paper, *flags, "-o", tmp_path / "command.csv")
    assert (
        download(page, "Download", tmp_path).read_text() == (tmp_path / "command.csv").read_text()
    )


def test_corrections_by_mouse_and_keyboard_become_training_data(page, model, tmp_path):
    paste(page, ABSTRACT)
    labels = [s.label for s in model.label(ABSTRACT).sentences]
    page.locator(".sentence").nth(1).click()
    page.get_by_role("menuitemradio", name=model.labels[-1]).click()
    labels[1] = model.labels[-1]
    for key in ("ArrowDown", "1", "Tab", "Enter", "ArrowDown", "Enter", "ArrowDown", "2", "Delete"):
        page.keyboard.press(key)
    labels[2] = model.labels[0]
    labels[3] = model.labels[(model.labels.index(labels[3]) + 1) % len(model.labels)]
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator("#menu")).to_be_hidden()
    expect(page.locator(".sentence").nth(4)).to_be_focused()
    assert roles(page) == labels

    paste(page, "Sleep is short. We asked why.")
    paste(page, ABSTRACT)
    assert roles(page) == labels
    [document] = read_labelled(download(page, "Save corrections (3)", tmp_path))
    assert [s.label for s in document.sentences] == labels
    assert [s.confidence is None for s in document.sentences] == [0, 1, 1, 1, 0, 0]


def test_a_correction_finds_its_sentence_among_twins_and_keeps_the_filters(page, model, tmp_path):
    twin = {"id": "same", "sentences": ["Risk fell \U0001f4c9."] * 3}
    drop(page, "twins.jsonl", lines({"text": "Unrelated."}, *[twin | {"n": n} for n in range(70)]))
    page.get_by_label("Search", exact=True).fill("risk")
    page.locator(".more").evaluate("button => button.click()")
    last = page.locator(".record").last.locator(".sentence").last
    last.focus()
    scrolled = page.evaluate("scrollY")
    before = roles(page)[-1]
    number, after = next((n, name) for n, name in enumerate(model.labels, 1) if name != before)
    page.keyboard.press(str(number))
    expect(last).to_be_focused()
    expect(last).to_have_attribute("data-mark", "corrected")
    expect(page.get_by_role("status")).to_have_text("70 of 71 records")
    assert page.evaluate("scrollY") == pytest.approx(scrolled, abs=100)
    [document] = read_labelled(download(page, "Save corrections", tmp_path))
    assert (document.id, document.meta, document.sentences[2].label) == ("same", {"n": 69}, after)

    page.locator(".filters").get_by_role("button", name=after).click()
    page.locator(".more").evaluate("button => button.click()")
    page.locator(".sentence[data-mark]").press("Delete")
    expect(page.locator(".sentence[data-mark]")).to_have_count(0)
    assert set(roles(page)) <= {after}
    expect(page.locator("#save")).to_be_disabled()


def test_a_dropped_export_comes_back_as_a_sheet_with_its_corrections(serve, visit, model, tmp_path):
    page = visit(serve(max_body=2000))
    records = [{"text": f"We enrolled {n} adults.", "code": 2**60 + n} for n in range(40)]
    drop(page, "search.jsonl", lines(*records))
    page.locator(".sentence").first.press(str(len(model.labels)))
    page.get_by_label("What to download").select_option(label="Excel, by sentence")
    path = download(page, "Download", tmp_path)
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    assert path.name == "search-labelled.xlsx"
    assert [row[header.index("code")] for row in rows] == [str(r["code"]) for r in records]
    assert rows[0][header.index("label")] == model.labels[-1]


def test_faults_are_shown_and_users_text_stays_text(page):
    markup = "<img src=x onerror=alert(1)>"
    drop(page, f"{markup}.jsonl", lines({"title": markup, "text": f"See {markup}."}, {"text": 5}))
    expect(page.get_by_role("alert")).to_contain_text(f"{markup}.jsonl, line 2")
    expect(page.locator(".sentence")).to_have_text([f"See {markup}."])
    expect(page.locator("img")).to_have_count(0)


def test_a_reader_can_name_the_column_with_the_text(page):
    content = lines({"remark": "Sleep was short."}).encode()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files({"name": "notes.jsonl", "mimeType": "text/plain", "buffer": content})
    page.get_by_label("Column with the text").fill("remark")
    page.keyboard.press("Enter")
    expect(page.locator(".sentence")).to_have_text(["Sleep was short."])


def test_stopping_shows_what_is_done_and_says_so(serve, visit, held):
    page = visit(serve(held))
    drop(page, "long.jsonl", lines(*[{"text": "Risk fell."}] * 32, {"text": "Wait."}))
    expect(page.locator("#stage")).to_have_text("Labelled 32 of 33")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("Only the first 32 of 33")
    expect(page.get_by_role("status")).to_have_text("32 records")


def test_the_page_asks_for_the_key(serve, visit):
    page = visit(serve(api_key="sesame"))
    page.get_by_label("API key").fill("barley")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("the API key is wrong")
    page.get_by_label("API key").fill("sesame")
    page.keyboard.press("Enter")
    paste(page, "Sleep was short.")
    expect(page.locator(".sentence")).to_have_count(1)


def test_the_api_reference_loads_nothing_from_outside(client, visit):
    page = visit(client, "/docs")
    expect(page.get_by_role("heading", name="POST /v1/label")).to_be_visible()
    expect(page.locator("#LabelRequest")).to_contain_text("list of Document")

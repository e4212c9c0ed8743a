import pytest

from sentwise.document import ROLES, Document, Sentence, Title
from sentwise.formats.writers import write


def record(text, *spans, **fields):
    """A document in which each (label, sentence, more fields) is found in the text."""
    sentences = []
    for label, sentence, *more in spans:
        start = text.index(sentence)
        place = {"text": sentence, "start": start, "end": start + len(sentence)}
        sentences.append(Sentence(**place, label=label, **{"confidence": 0.9, **dict(*more)}))
    return Document(text=text, sentences=sentences, **fields)


FALLS = record(
    "We trained balance. Fewer fell (n = 3).",
    ("method", "We trained balance.", {"confidence": 0.6}),
    ("result", "Fewer fell (n = 3).", {"confidence": 0.59}),
    title="Falls",
    meta={"authors": ["Writer, A."], "year": 2024, "doi": "10.5555/a#b"},
)
SLEEP = record(
    "Balance and sleep improved.", ("result", "Balance and sleep improved."), title="Sleep"
)
EMPTY = Document(title="Empty", flags=("no_text",))


@pytest.fixture
def show(page, tmp_path):
    def open_page(*documents, **options):
        write(documents, tmp_path / "review.html", **options)
        page.goto((tmp_path / "review.html").as_uri())
        return page

    return open_page


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_markup_stays_text(show):
    text = "</script><!--<script><img src=x><i>$style &amp;"
    meta = {"authors": [text], "doi": text, "year": text, "journal": text}
    span = (text, text, {"heading": text, "section": text})
    page = show(record(text, span, id=text, title=text, meta=meta, flags=(text,)), labels=[text])
    for selector in [".record h2", "h3", ".record-id", ".role-name", ".heading", ".sentence"]:
        assert texts(page, selector) == [text]
    assert texts(page, ".citation > *") == [text] * 4
    assert page.locator("img, i, a").count() == 0


def test_the_policy_allows_no_other_script(show, browser, tmp_path):
    show(FALLS)
    path = tmp_path / "review.html"
    path.write_bytes(path.read_bytes().replace(b"<body>", b"<body><script>ran = 1</script>"))
    with browser.new_page() as tab:
        tab.goto(path.as_uri())
        assert tab.evaluate("[window.ran, typeof Sentwise]") == [None, "object"]


def test_offsets_count_code_points(show):
    page = show(record("𝛽😀\ud800 rose. It fell.", ("result", "rose."), ("other", "It fell.")))
    assert texts(page, ".sentence") == ["rose.", "It fell."]


def test_headings_show_once_and_other_text_is_plain(show):
    text = "Left out. METHODS: We asked. We counted. Also left out."
    spans = [("method", s, {"heading": "METHODS"}) for s in ("We asked.", "We counted.")]
    page = show(record(text, *spans))
    assert [text.strip() for text in texts(page, ".passage p")] == [
        "Left out.",
        "METHODS We asked. We counted.",
        "Also left out.",
    ]
    assert page.locator(".plain").count() == 2


def test_a_record_shows_its_citation_flags_and_doubts(show):
    page = show(FALLS, EMPTY, Document(text="Es regnet.", flags=("not_english",)))
    assert texts(page, ".citation > *") == ["Writer, A.", "2024", "10.5555/a#b"]
    assert page.locator("a").get_attribute("href") == "https://doi.org/10.5555/a%23b"
    assert texts(page, ".uncertain") == ["Fewer fell (n = 3)."]
    assert texts(page, ".notice") == ["No abstract", "Not in English: labels are unreliable"]


def test_filters_count_and_narrow(show):
    page = show(FALLS, SLEEP, EMPTY)
    assert texts(page, ".choice:enabled") == [
        "method 1",
        "result 2",
        "Uncertain 1",
        "No abstract 1",
    ]
    press(page, "method")
    assert texts(page, ".sentence") == ["We trained balance."]
    assert texts(page, ".status") == ["1 of 3 records"]
    press(page, "result")
    assert page.locator(".sentence").count() == 3
    press(page, "Uncertain")
    assert texts(page, ".sentence") == ["Fewer fell (n = 3)."]
    press(page, "Show everything")
    press(page, "No abstract")
    assert texts(page, ".record h2") == ["Empty"]


def test_search_needs_every_word_and_keeps_to_the_chosen_roles(show):
    page = show(FALLS, SLEEP, EMPTY)
    for query, titles in [
        ("BALANCE", ["Falls", "Sleep"]),
        ("balance writer", ["Falls"]),
        ('"and sleep"', ["Sleep"]),
        ('"sleep and"', []),
        ("(n", ["Falls"]),
        (".*", []),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert texts(page, ".record h2") == titles
    assert page.get_by_text("No record matches.").is_visible()
    page.get_by_role("searchbox").fill("balance")
    press(page, "result")
    assert (texts(page, ".record h2"), texts(page, "mark")) == (["Sleep"], ["Balance"])


@pytest.mark.parametrize("labels", [ROLES, ["__proto__", "a b", "result", *"vwxyz"]])
def test_each_label_has_its_own_colour_and_its_name(show, labels):
    spans = [(label, f"S{n}.") for n, label in enumerate(labels)]
    page = show(record(" ".join(s for _, s in spans), *spans), labels=labels[:2])
    colours = "nodes => nodes.map(node => getComputedStyle(node).borderLeftColor)"
    assert len(set(page.locator(".passage p").evaluate_all(colours))) == len(labels)
    assert texts(page, ".role-name") == texts(page, ".choice bdi") == list(labels)


def test_keys_move_between_records_and_to_the_search(show):
    page = show(FALLS, SLEEP, EMPTY)
    page.keyboard.type("jjjk")
    assert texts(page, ".record:focus h2") == ["Sleep"]
    page.keyboard.type("/jk")
    assert page.get_by_role("searchbox").input_value() == "jk"


def test_5000_records_are_drawn_as_needed_and_all_searched(show):
    page = show(*[FALLS] * 4999, SLEEP)
    assert texts(page, ".status") == ["5,000 records"]
    drawn = page.locator(".record").count()
    assert drawn < 200
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.locator(".record").nth(drawn).wait_for()
    page.get_by_role("searchbox").fill("sleep")
    assert texts(page, ".record h2") == ["Sleep"]


def test_the_script_renders_any_list_of_output_records(show):
    page = show(FALLS)
    render = "records => Sentwise.render(document.getElementById('reading'), records)"
    page.evaluate(render, [SLEEP.to_dict(), EMPTY.to_dict()])
    page.keyboard.type("j")
    assert texts(page, ".record h2") == ["Sleep", "Empty"]
    assert texts(page, ".record:focus h2") == ["Sleep"]


def test_a_summary_is_listed_and_highlighted_in_the_full_text(show):
    text = "Results\n\n😀 It rained. Fewer <b>fell</b>.\n\nThat is all."
    summary = record(
        text, (None, "Fewer <b>fell</b>.", {"score": 0.4}), _titles=(Title(0, 7, True),)
    )
    page = show(summary, labels=())
    assert texts(page, ".summary li") == ["Fewer <b>fell</b>. Show in the text"]
    assert texts(page, ".full-text > *") == [
        "Results",
        "😀 It rained. Fewer <b>fell</b>.",
        "That is all.",
    ]
    page.click("summary")
    page.click(".jump")
    assert texts(page, ".chosen:focus:visible") == ["Fewer <b>fell</b>."]

import pytest

from sentwise import Document, InputError
from sentwise.formats.readers.layout import Layout
from sentwise.summaries.paper import Paper, reference_of

BEFORE = "Daily walks were offered to the residents of twelve homes."
AFTER = "The residents who walked fell less often than the others."


def candidates(text):
    return [sentence.text for sentence in Paper.of(Document(text=text)).sentences]


JUNK = [
    "Figure 2. Falls in each month of the trial. The bars show the standard error of the mean.",
    "Table 1: Residents who took part in the trial, by the home that they lived in.",
    "Fig. 3 Distance walked by the residents in each week of the trial.",
    "TABLE IV\nFalls among the residents of each home",
    "Walkers 12.5 13.1 0.04 Others 18.2 17.9 0.61",
    "| Group | Falls in the year | Fractures in the year |\n| Walkers | few | none |",
    "Group\tFalls in the year\tFractures in the year",
    "[4] A. Writer and B. Other. Walking keeps older people on their feet. Balance, 2019.",
    "12. Writer AB, Other C. Walking keeps older people on their feet. Balance. 2019;4(2):11-9.",
    "Writer, A., & Other, B. (2019). Walking keeps older people on their feet. Balance, 4, 1–9.",
    "Home Kind of walk Outcome North Garden path Fewer falls South Long corridor No change",
    "3.1 Choice of the homes",
    "Results",
    "© 2024 The Authors. All rights reserved.",
    BEFORE.upper(),
]


@pytest.mark.parametrize("junk", JUNK)
def test_what_is_not_the_papers_own_prose_is_no_candidate(junk):
    assert candidates(f"{BEFORE}\n\n{junk}\n\n{AFTER}") == [BEFORE, AFTER]


@pytest.mark.parametrize(
    "prose",
    [
        "Table 2 shows that the walkers fell less often.",
        "Figure 3.1 gives the distance walked in each week.",
        "Writer et al. (2019) found that walking keeps people on their feet.",
        "References to earlier trials were followed up by hand.",
        "Falls fell from 12.5 to 9.1 (95% CI 7.2 to 11.0; p = 0.04).",
        "p53 was measured in all of the residents.",
    ],
)
def test_prose_that_looks_like_it_is_a_candidate(prose):
    assert candidates(f"{BEFORE}\n\n{prose}\n\n{AFTER}") == [BEFORE, prose, AFTER]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("title", ["References", "7. REFERENCES", "## Bibliography"])
def test_nothing_under_the_title_of_a_reference_list_is_a_candidate(title, gap):
    entry = "Ann Writer. 2019. Walking keeps older people on their feet. In a book of essays."
    entries = [entry, "[Online]. Available: on request.", "Summary: A second title about walks."]
    assert candidates(gap.join([BEFORE, AFTER, title, *entries])) == [BEFORE, AFTER]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_running_head_is_in_no_candidate(gap):
    head = "Journal of Balance and Walking in Later Life, volume 12, page {}"
    found = candidates(gap.join([head.format(1), BEFORE, head.format(2), AFTER, head.format(3)]))
    assert found == [BEFORE, AFTER]


def test_a_subsection_is_of_its_sections_kind():
    layout = Layout()
    for title, text in [("Methods", ""), ("Homes", BEFORE), ("Results", ""), ("Falls", AFTER)]:
        layout.section(title)
        layout.paragraph(text)
    assert [section.kind for section in Paper.of(layout.document()).sections] == [
        "method",
        "result",
    ]


def test_a_reference_is_a_text_or_a_list_under_either_name():
    as_text = reference_of(Document(meta={"Summary": "Walks help. Falls fell."}))
    as_list = reference_of(Document(meta={"highlights": ["Walks help", "Falls fell"]}))
    assert as_text == as_list == [["walk", "help"], ["fall", "fell"]]
    with pytest.raises(InputError, match='"summary" must be a text or a list'):
        reference_of(Document(meta={"summary": 3}))


def test_a_wrapped_sentence_that_recurs_is_no_running_head():
    wrapped = BEFORE.replace(" to ", "\nto ")
    assert candidates(f"{wrapped}\n{wrapped}\n{AFTER}") == [wrapped, AFTER]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentwise.document import NO_TEXT, Document, Title
from sentwise.text.segment import role_limits, segment


def read(text, **fields):
    return [(s.heading, s.text) for s in segment(Document(text=text, **fields)).sentences]


@pytest.mark.parametrize("case", [str.upper, str.capitalize])
@pytest.mark.parametrize(
    "form",
    ["{}: {} ", "{}:{}", "{} – {} ", "{}—{} ", "{} {} ", "{}\r\n{}\r\n", "{}. {} ", "[{}] {} "],
)
def test_headings_are_set_apart_in_every_style(form, case):
    parts = [
        (case("purpose"), "Falls are common."),
        (case("design/methodology/approach"), "Patients walked daily."),
        (case("main outcome measures"), "Falls in a year."),
        (case("findings"), "Few fell."),
    ]
    assert read("".join(form.format(*part) for part in parts)) == parts


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("RESULTS We saw none.", ["RESULTS"]),
        ("Background. Falls hurt.", ["Background"]),
        ("BackgroundFalls hurt.MethodsWe asked.", ["Background", "Methods"]),
        ("AIM: To test vitamin D METHODS: We asked.", ["AIM", "METHODS"]),
        ("Abstract Background: Falls hurt.", ["Background"]),
        ("Abstract\nFalls hurt.", ["Abstract"]),
        ("Aim: To ask. Results: Few. TWEETABLE NOTE: Walk.", ["Aim", "Results", "TWEETABLE NOTE"]),
        ("Aim: To ask. Results: Few fell. Primary outcome: 3%.", ["Aim", "Results", "Results"]),
        ("Aim. To ask. Setting. Patients. Results. Few.", ["Aim", "Setting", "Results"]),
    ],
)
def test_less_regular_headings_are_found(text, headings):
    assert [heading for heading, _ in read(text)] == headings


@pytest.mark.parametrize(
    "text",
    [
        "Results show that mats help. Methods for testing them are few.",
        "We had one aim: to stop falls. Our results: few fell.",
        "Aim 1 was met. Aim 2 was not.",
        "Objective Structured Clinical Examinations are common.",
        "Background-free imaging is hard. Design-Build firms agree.",
        "We read Research Methods: A Primer. It helped.",
        "It was small.\nPatients\nwere asked.",
        "RESULTS SHOW THAT MATS HELP.",
    ],
)
def test_prose_is_not_taken_for_a_heading(text):
    found = read(text)
    assert {heading for heading, _ in found} == {None}
    assert " ".join(sentence for _, sentence in found).split() == text.split()


def test_a_heading_with_nothing_under_it_stays_as_a_sentence():
    assert read("Aim: Methods: We asked. Results:") == [
        (None, "Aim:"),
        ("Methods", "We asked."),
        (None, "Results:"),
    ]


def test_markup_gives_headings_and_leaves_only_funding_and_the_like_to_be_found():
    text = "RESULTS: Few fell. Design: poor. Funding: None."
    assert read(text, _titles=(Title(0, 7),)) == [
        ("RESULTS", "Few fell."),
        ("RESULTS", "Design: poor."),
        ("Funding", "None."),
    ]


def test_section_titles_give_sections():
    titles = (Title(0, 7, True), Title(9, 14, True))
    document = segment(Document(text="Methods\n\nSites\n\nAim: Two. Both urban.", _titles=titles))
    assert [(s.section, s.heading, s.text) for s in document.sentences] == [
        ("Sites", None, "Aim: Two."),
        ("Sites", None, "Both urban."),
    ]


@pytest.mark.parametrize(
    "notice",
    [
        "© 2031 Example Ltd. All rights reserved.",
        "Copyright © 2031 The Authors. Published by Example Inc. This is an open access article.",
        "(C) 2031 Example Press.",
    ],
)
@pytest.mark.parametrize("last", ["Mats help. ", "Mats help.", "Mats help "])
def test_a_trailing_notice_is_one_sentence_of_role_other(last, notice):
    text = f"Conclusion: {last}{notice}"
    assert read(text) == [("Conclusion", last.strip()), (None, notice)]
    sentences = segment(Document(text=text)).sentences
    assert role_limits(sentences, use_headings=False) == [(), ("other",)]


@pytest.mark.parametrize(
    "text",
    [
        "Mats help. Copyright law does not.",
        "Mats help. We used Gait© to show it.",
        "We saw (a) 10 nurses, (b) 5 porters and (c) 2000 adults.",
        "Rules exist. Published by WHO, they urge daily walks.",
        "© 2031 Example Ltd Falls are common among older adults. We published a guide.",
    ],
)
def test_prose_is_not_taken_for_a_notice(text):
    assert set(role_limits(segment(Document(text=text)).sentences)) == {()}


def test_a_notice_that_came_split_is_other_too():
    document = Document.from_sentences(["Mats help.", "© 2031 Example.", "Licensee Example, Oslo."])
    assert role_limits(document.sentences) == [(), ("other",), ("other",)]


def test_headings_limit_roles_unless_ignored():
    text = "Falls hurt. Aim: To ask. Methods: We asked. Twice. Results: Few fell."
    sentences = segment(Document(text=text)).sentences
    assert role_limits(sentences) == [
        (),
        ("background", "objective"),
        ("method",),
        ("method",),
        ("result", "conclusion"),
    ]
    assert role_limits(sentences, use_headings=False) == [()] * 5


def test_keywords_above_an_abstract_do_not_make_all_of_it_other():
    sentences = segment(Document(text="Keywords: falls. Falls hurt. Mats help.")).sentences
    assert role_limits(sentences) == [()] * 3


@pytest.mark.parametrize("text", ["", " \n", "[No abstract available]", "N/A", "No abstract."])
def test_a_placeholder_is_flagged_once_and_kept(text):
    assert segment(segment(Document(text=text))) == Document(text=text, flags=(NO_TEXT,))


def test_given_sentences_are_kept_and_the_input_is_never_changed():
    given = Document.from_sentences(["Aim: One. Two."])
    assert segment(given) == given
    segment(given).sentences[0].label = "other"
    assert given.sentences[0].label is None
    plain = Document(text="One. Two.")
    assert len(segment(plain).sentences) == 2
    assert plain.sentences == []


PIECES = [*":. \n[]–", "Methods", "RESULTS", "Abstract", "We ran", "© 2031", "Funding: "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_offsets_are_exact_and_only_headings_are_left_out(text):
    text += " kept"
    sentences = segment(Document(text=text)).sentences
    position = 0
    for sentence in sentences:
        assert sentence.start >= position
        assert text[sentence.start : sentence.end] == sentence.text == sentence.text.strip() != ""
        if left_out := " ".join(text[position : sentence.start].split()):
            assert sentence.heading in left_out
        position = sentence.end
    assert position == len(text)
    assert len(role_limits(sentences)) == len(sentences)

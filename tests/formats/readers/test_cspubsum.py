PAPER = """@&#MAIN-TITLE@&#Walking and falls

@&#HIGHLIGHTS@&#

      Walks
      help.

Falls fell.

@&#KEYPHRASES@&#

Falls

@&#ABSTRACT@&#

We tested walks.

People fall.

@&#RESULTS@&#

Fewer fell.

@&#REFERENCES@&#

"""


def test_a_paper_gives_its_body_with_its_highlights_and_abstract(documents):
    [paper] = documents(PAPER, "S01.txt", part="body")
    assert (paper.id, paper.title) == ("S01.txt", "Walking and falls")
    assert paper.text == "People fall.\n\nRESULTS\n\nFewer fell.\n\nREFERENCES"
    assert paper.meta == {
        "keywords": ["Falls"],
        "highlights": ["Walks help.", "Falls fell."],
        "abstract": "We tested walks.",
    }


def test_its_abstract_is_read_by_default(documents):
    assert [paper.text for paper in documents(PAPER)] == ["We tested walks."]


def test_a_title_that_is_cut_off_is_refused(refusal):
    assert "closing" in refusal(PAPER + "@&#DISCU").cause

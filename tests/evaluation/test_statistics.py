from sentwise.document import Document
from sentwise.evaluation.statistics import describe, duplicates
from sentwise.formats.readers import read_labelled


def test_describe_gives_sizes_lengths_and_labels(labelled):
    documents = [
        labelled(("a", "One two."), ("a", "One two."), ("a|b", "One two three four.")),
        labelled(("", "One two three four.")),
    ]
    assert describe(documents).splitlines() == [
        "2 documents, 4 sentences",
        "Sentences a document: 2.0 (sd 1.0)",
        "Words a sentence: 3.0 (sd 1.0)",
        "  a                 2  50.0%",
        "  (several labels)  1  25.0%",
        "  (no label)        1  25.0%",
    ]
    assert describe([]) == "0 documents, 0 sentences"


def test_duplicates_ignore_case_space_and_punctuation_but_not_numbers():
    texts = ["Follow-up took 2 years.", "Follow-up took 3 years.", "", "..."]
    documents = [Document(text=text) for text in texts]
    among = [Document(text="followup  took 2 YEARS"), Document()]
    assert duplicates(documents, among) == documents[:1]


def test_csabstruct_has_its_published_statistics_and_known_duplicates(shared):
    folder = shared / "data/roles/csabstruct"
    train, dev, test = (read_labelled(folder / f"{n}.jsonl") for n in ("train", "dev", "test"))
    assert "Words a sentence: 21.8 (sd 10.0)" in describe(train + dev + test)
    assert (len(duplicates(test, train)), len(duplicates(test, dev))) == (26, 6)

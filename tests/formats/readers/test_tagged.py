def test_ris_keeps_every_tag_in_order(documents):
    [document] = documents("TY  - JOUR\nZ9  - a\nAU  - Roe\nZ9  - b\nER visits\nER  - \n")
    assert document._ris == (("TY", "JOUR"), ("Z9", "a"), ("AU", "Roe"), ("Z9", "b\nER visits"))


def test_ris_joins_repeated_abstracts_and_prefers_them_to_notes(documents):
    [document] = documents("TY  - JOUR\nN2  - Note.\nAB  - One.\nAB  - Two.\nER  - \n")
    assert document.text == "One.\n\nTwo."


def test_ris_may_have_one_space_or_its_type_last(documents):
    assert documents("TY - JOUR\nAB - One.\nER -\n")[0].text == "One."
    assert documents("AB  - One.\nTY  - JOUR\nER  - \n")[0].text == "One."


def test_joined_ris_files_lose_no_record(documents):
    part = "TY  - JOUR\nAB  - One.\nER  - \n".encode("utf-8-sig")
    assert [document._ris[0] for document in documents(part * 2)] == [("TY", "JOUR")] * 2


def test_a_placeholder_stays_as_the_text(documents):
    [document] = documents("TY  - JOUR\nAB  - [No abstract available]\nER  - \n")
    assert document.text == "[No abstract available]"


def test_only_layout_markup_is_taken_out_of_an_abstract(documents):
    first, second = documents(
        "TY  - JOUR\nAB  - <h4>Aim</h4>Is a<b or c>d?<br/>It is.\nER  - \n"
        "TY  - JOUR\nAB  - The <b> tag.\nER  - \n"
    )
    assert (first.text, second.text) == ("Aim: Is a<b or c>d?\n\nIt is.", "The <b> tag.")


def test_medline_from_eric_has_no_pmid(documents):
    found = documents("OWN - ERIC\nAB  - One.\nOID - EJ1\n\nOWN - ERIC\nAB  - Two.\nOID - EJ2\n")
    assert [(d.id, d.text) for d in found] == [("EJ1", "One."), ("EJ2", "Two.")]


def test_a_tag_that_a_word_processor_retyped_still_counts(documents):
    [document] = documents("TY  - JOUR\nTI  - Falls\nAB\xa0\xa0– One – two.\nER  - \n")
    assert (document.title, document.text) == ("Falls", "One – two.")

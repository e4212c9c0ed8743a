import pytest


def pdf(*pages):
    """A PDF whose pages are lists of (height on the page, font size, text)."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        ink = "\n".join(f"BT /F {size} Tf 72 {y} Td ({text}) Tj ET" for y, size, text in page)
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(ink)}>>\nstream\n{ink}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + table + trailer


def lines(top, *texts):
    return [(top - 12 * n, 10, text) for n, text in enumerate(texts)]


def margins(number):
    return [(760, 8, f"Journal of Balance 12, page {number}"), (40, 8, str(number))]


PAPER = pdf(
    [
        *margins(1),
        (700, 18, "Walking and falls"),
        *lines(660, "Abstract", "Falls are common. We tested an inter-", "vention of daily walks."),
        *lines(610, "Keywords: falls, walks"),
        *lines(570, "1 Introduction"),
        *lines(550, "A low-cost remedy is wanted, and a low-", "cost trial of one is what we"),
    ],
    [
        *margins(2),
        *lines(700, "report in the pages that follow this one."),
        *lines(660, "References", "Roe B. An earlier walk. 2019."),
    ],
)


def test_the_abstract_is_found_and_its_hyphens_mended(documents):
    [document] = documents(PAPER, "paper.pdf")
    assert (document.id, document.title) == ("paper.pdf", "Walking and falls")
    assert document.text == "Falls are common. We tested an intervention of daily walks."


def test_the_body_runs_across_pages_without_their_margins(documents):
    [document] = documents(PAPER, part="body")
    assert document.text == (
        "1 Introduction\n\nA low-cost remedy is wanted, and a low-cost trial of one is what we "
        "report in the pages that follow this one."
    )
    assert document._titles == ((0, 14, True),)
    assert document.meta["abstract"] == documents(PAPER)[0].text


def test_a_structured_abstract_ends_where_the_body_starts(documents):
    texts = (
        "Abstract",
        "Background",
        "Falls hurt.",
        "Results",
        "Walks help.",
        "Background",
        "More.",
    )
    [document] = documents(pdf(lines(700, *texts)))
    assert document.text == "Background: Falls hurt.\n\nResults: Walks help."


def test_without_an_abstract_all_the_text_is_read(documents):
    [document] = documents(pdf(lines(700, "Falls are common and", "walks may help.")))
    assert document.text == "Falls are common and walks may help."


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf([], []), "scanned"), (PAPER[:600], "cut off"), ("%PDF-1.4\nnoise\n%%EOF\n", "damaged")],
    ids=["scanned", "cut off", "damaged"],
)
def test_an_unreadable_pdf_is_refused(content, cause, refusal):
    assert cause in refusal(content).cause


def test_a_small_running_head_close_to_the_text_is_dropped(documents):
    head = (711, 8, "Journal of Balance")
    first = lines(700, "Falls are common,", "they are costly,", "and we use time-")
    second = lines(700, "of-flight sensors", "to see who falls", "and who does not.")
    [document] = documents(pdf([head, *first], [head, *second]))
    assert "we use time-of-flight sensors" in document.text
    assert "Journal" not in document.text


def test_a_tables_row_is_no_section_title(documents):
    page = [*lines(700, "2 Walks", "Falls were counted each week."), *lines(640, "3 Months 41 7.5")]
    [document] = documents(pdf([*lines(730, "Methods"), *page]), part="body")
    assert "41" in document.text
    assert not any("41" in document.text[start:end] for start, end, _ in document._titles)

"""Add a column of results to a pandas table. Usage: python pandas_column.py [MODEL]"""

import sys

import pandas as pd

import sentwise

model = sentwise.load(sys.argv[1] if len(sys.argv) > 1 else None)
abstracts = [
    "Falls are common at night. We enrolled adults in winter. Risk fell by half.",
    None,
    "Little is known about sleep. We measured weight last year. Pain was lower at night.",
]
papers = pd.DataFrame({"abstract": abstracts})

# One call for the whole column uses every core, and keeps the order of the rows.
documents = model.label_all(papers["abstract"].fillna(""))
papers["results"] = [
    " ".join(sentence.text for sentence in document.sentences if sentence.label == "result")
    for document in documents
]
print(papers["results"].tolist())

"""Add sentences and roles to a Hugging Face dataset. Usage: python datasets_map.py [MODEL]"""

import sys

from datasets import Dataset, Features, Sequence, Value

import sentwise

model = sentwise.load(sys.argv[1] if len(sys.argv) > 1 else None)
abstracts = [
    None,
    "Falls are common at night. We enrolled adults in winter. Risk fell by half.",
]
papers = Dataset.from_dict({"abstract": abstracts})


def add_roles(batch):
    documents = list(model.label_all(text or "" for text in batch["abstract"]))
    return {
        "sentences": [[s.text for s in document.sentences] for document in documents],
        "labels": [[s.label for s in document.sentences] for document in documents],
    }


# Stated, since a first batch with no sentences would leave the types unknown.
strings = Sequence(Value("string"))
features = Features({**papers.features, "sentences": strings, "labels": strings})
# Leave out num_proc: label_all already uses every core.
papers = papers.map(add_roles, batched=True, features=features)
print(list(papers["labels"]))

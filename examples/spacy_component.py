"""Give each sentence of a spaCy document its role. Usage: python spacy_component.py [MODEL]"""

import sys

import spacy
from spacy.language import Language

import sentwise


@Language.factory("sentwise", default_config={"model": None})
def make_component(nlp: Language, name: str, model: str | None):
    labeller = sentwise.load(model)

    def add_roles(doc):
        # Both libraries count offsets in code points. "expand" takes in a token that is cut.
        doc.spans["roles"] = [
            doc.char_span(s.start, s.end, label=s.label, alignment_mode="expand")
            for s in labeller.label(doc.text).sentences
        ]
        return doc

    return add_roles


nlp = spacy.blank("en")
nlp.add_pipe("sentwise", config={"model": sys.argv[1] if len(sys.argv) > 1 else None})
doc = nlp("Falls are common at night. We enrolled adults in winter. Risk fell by half.")
for span in doc.spans["roles"]:
    print(f"{span.label_}: {span.text}")

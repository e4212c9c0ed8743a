"""The API's requests and answers, as the OpenAPI document describes them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WrapValidator

from sentwise.server.settings import MAX_DOCUMENTS


class Sentence(BaseModel):
    """One sentence of a record."""

    text: str = Field(description="The record's text[start:end].")
    start: int = Field(description="Counted in code points.")
    end: int = Field(description="Counted in code points.")
    label: str | None = Field(None, description="The sentence's role.")
    confidence: float | None = Field(None, description="The model's probability for the label.")
    score: float | None = Field(None, description="In a summary: higher is more fit for it.")
    heading: str | None = Field(None, description="The author's heading above it in an abstract.")
    section: str | None = Field(None, description="The title of its section in a full text.")


class Document(BaseModel):
    """Give text, sentences or abstract. Other fields come back in meta."""

    model_config = ConfigDict(extra="allow")

    text: str | None = Field(None, description="Kept word for word, and split into sentences.")
    sentences: list[str] | list[Sentence] | None = Field(None, description="Never split again.")
    abstract: str | None = Field(
        None, description="The text if there is no other. Beside one, it guides the summary."
    )
    id: str | int | None = Field(None, description="By default its place in the request, from 1.")
    title: str | None = Field(None, description="Returned with the record.")


class Documents(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={
            "examples": [{"documents": [{"text": "Falls are common. We tested floor lighting."}]}]
        },
    )

    # Each is left as it came for the file readers to check, so the API cannot drift from them.
    documents: list[Annotated[Document, WrapValidator(lambda value, _: value)]] = Field(
        max_length=MAX_DOCUMENTS, description=f"At most {MAX_DOCUMENTS:,}."
    )


class LabelRequest(Documents):
    """Documents to label."""

    ignore_headings: bool = Field(False, description="Don't let authors' headings narrow labels.")


class SummarizeRequest(Documents):
    """Documents to summarise. Give at most one of the two lengths."""

    sentences: int | None = Field(None, ge=1, description="How many to choose; by default 10.")
    words: int | None = Field(None, ge=1, description="How many words a summary may have.")


class Record(BaseModel):
    """What the command writes for one document."""

    id: str
    title: str
    text: str
    meta: dict[str, Any] = Field(description="The document's other fields.")
    sentences: list[Sentence] = Field(description="In a summary, only those chosen.")
    flags: list[str] = Field([], description="If any: no_text, not_english or long_sentence.")


class Records(BaseModel):
    """An answer."""

    documents: list[Record] = Field(description="One for each document, in the request's order.")


class Health(BaseModel):
    """A sign of life."""

    status: str = Field(description='Always "ok".')


class Fault(BaseModel):
    """A refusal."""

    detail: str = Field(description="What is wrong, and where.")

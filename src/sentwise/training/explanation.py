"""explain(): what a model attends to in one document, and what context does to its labels."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sentwise.document import Document
from sentwise.errors import InputError, SentwiseError
from sentwise.evaluation.outputs import refuse_overwriting
from sentwise.formats.readers import read
from sentwise.formats.writers.palette import Palette
from sentwise.formats.writers.partial import PartialFile, cannot_write, replacing
from sentwise.inference.folder import BUILTIN, ModelFolder
from sentwise.inference.model import Model
from sentwise.report.explanation import Answer, HeatMap, ShownSentence, explanation_page
from sentwise.text.language import is_english
from sentwise.text.segment import segment
from sentwise.training import attention, choosing
from sentwise.training.encoders import load_torch_model


def explain(
    source: str | os.PathLike[str] | Document,
    output: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] | None = None,
    before: str | os.PathLike[str] | None = None,
    layers: Sequence[int] | None = None,
    record: int = 1,
    window: int = 1,
    text_column: str | None = None,
    part: Literal["abstract", "body"] = "abstract",
    on_warning: Callable[[str], None] | None = None,
) -> None:
    """Write a page of one document's attention, as in Figure 2 of Cohan et al.

    Args:
        source: A document, or a file, a folder or "-" to read it from.
        output: The .html file to write.
        model: A model folder or a Hugging Face id; by default the built-in model.
        before: The encoder that training started from; by default the one on the model's card.
        layers: The layers to draw, counted from 1; by default the top two.
        record: Which record of the source, counted from 1.
        window: Which of a long document's windows, counted from 1.
        on_warning: Gets each note on what the page leaves out. The page has them too.
    """
    _check_output(source, output)
    document, notes = _pick_record(source, record, text_column, part)
    folder = _open_joint_model(model)
    is_builtin = model in (None, BUILTIN)

    packer = folder.packer()
    tokens = packer.tokenize([sentence.text for sentence in document.sentences])
    windows = list(packer.windows(tokens))
    if not 1 <= window <= len(windows):
        raise document._origin.error(f"there is no window {window}; the text has {len(windows)}")
    shown = windows[window - 1]
    spans = attention.sentence_spans(shown, tokens, packer.settings)
    if len(windows) > 1:
        notes.append(
            f"The model reads this text in {len(windows):,} windows. This is window {window}: "
            f"sentences {min(spans) + 1} to {max(spans) + 1} of {len(tokens)}. "
            "Pick another with --window."
        )
    longest = packer.settings.longest_sentence
    notes += [
        f"The model reads only the first {longest} tokens of sentence {index + 1}."
        for index in spans
        if len(tokens[index]) > longest
    ]
    if folder.manifest.language == "en" and not is_english(document.text):
        notes.append("The text does not look like English, so its labels mean little.")

    tuned = load_torch_model(folder).encoder
    depth = tuned.config.num_hidden_layers
    layers = _choose_layers(layers, depth, folder)
    stages = {"After fine-tuning": tuned}
    names = {"Model": "built-in" if is_builtin else _short_name(model)}
    try:
        default = choosing.BUILTIN_ENCODER if is_builtin else None
        name = os.fspath(before or default or attention.recorded_encoder(folder))
        start = attention.starting_encoder(name, folder, layers=depth, tokens=len(shown.ids))
    except SentwiseError as error:
        notes.append(
            f"Attention before fine-tuning is not drawn. {str(error).rstrip('.')}. "
            "Give the encoder that training started from with --before."
        )
    else:
        stages = {"Before fine-tuning": start} | stages
        names["Before fine-tuning"] = _short_name(name)
    maps = [
        HeatMap(stage, layer, weights)
        for stage, encoder in stages.items()
        for layer, weights in zip(
            layers, attention.strongest_attention(encoder, shown, layers), strict=True
        )
    ]

    labels = folder.manifest.labels
    palette = Palette(labels)
    page = explanation_page(
        title=document.title or Path(document._origin.file).name or "Untitled document",
        names=names,
        notes=notes,
        colours={label: palette.number(label) for label in labels},
        tokens=[packer.tokenizer.id_to_token(token) or "" for token in shown.ids.tolist()],
        sentences=_label_both_ways(document, folder, spans, shown.sentences),
        maps=maps,
    )
    with replacing(output) as file:
        file.write(page)
    if on_warning:
        for note in notes:
            on_warning(note)


def _check_output(
    source: str | os.PathLike[str] | Document, output: str | os.PathLike[str]
) -> None:
    if Path(output).suffix.lower() != ".html":
        raise cannot_write(output, "an explanation is a page, so its name must end in .html")
    if not isinstance(source, Document):
        refuse_overwriting([os.fspath(source)], Path(output))
    PartialFile(output)


def _pick_record(
    source: str | os.PathLike[str] | Document,
    record: int,
    text_column: str | None,
    part: Literal["abstract", "body"],
) -> tuple[Document, list[str]]:
    """The record in sentences, and a note if there are others. Reading stops at the next one."""
    if isinstance(source, Document):
        name, documents = "the document", iter([source])
    else:
        name = "standard input" if source == "-" else os.fspath(source)
        documents = read(source, text_column=text_column, part=part)
    count = 0
    for count, found in enumerate(documents, 1):
        if count == record:
            document = segment(found)
            break
    else:
        raise InputError(name, f"there is no record {record}; it has {count:,}")
    try:
        more = next(documents, None) is not None
    except InputError:  # A bad record is one more record, and no fault of the chosen one.
        more = True
    if not document.sentences:
        advice = ". Pick another with --record" if more or record > 1 else ""
        raise InputError(name, f"it has no text to explain{advice}", f"record {record}")
    note = f"This is record {record}, and the input has more. Pick another with --record."
    return document, [note] if more else []


def _open_joint_model(model: str | os.PathLike[str] | None) -> ModelFolder:
    folder = ModelFolder.open(model)
    task, architecture = folder.manifest.task, folder.manifest.architecture
    if task != "roles":
        cause = f"explain needs a model that labels sentences, and this one's task is {task!r}"
        raise InputError(folder.path, cause)
    if architecture != "joint":
        raise InputError(
            folder.path,
            f'its architecture, "{architecture}", encodes each sentence alone, so no token '
            'attends to another sentence. explain needs a "joint" model',
        )
    return folder


def _choose_layers(layers: Sequence[int] | None, depth: int, folder: ModelFolder) -> list[int]:
    chosen = sorted(set(layers or range(1, depth + 1)[-2:]))
    for layer in chosen:
        if not 1 <= layer <= depth:
            raise InputError(folder.path, f"there is no layer {layer}; it has 1 to {depth}")
    return chosen


def _label_both_ways(
    document: Document, folder: ModelFolder, spans: dict[int, range], labelled: range
) -> list[ShownSentence]:
    """Headings play no part, so that context is all that differs between the two answers."""
    model = Model(folder.path, device="cpu")

    def answer(probabilities: NDArray[np.float64]) -> Answer:
        return Answer(model.labels[probabilities.argmax()], float(probabilities.max()))

    together = model.probabilities(document)
    return [
        ShownSentence(
            number=index + 1,
            text=document.sentences[index].text,
            tokens=span,
            in_context=answer(together[index]),
            alone=answer(model.probabilities([document.sentences[index].text])[0]),
            labelled_here=index in labelled,
        )
        for index, span in spans.items()
    ]


def _short_name(model: str | os.PathLike[str] | None) -> str:
    """An id, or a folder's name without its path."""
    name = str(model)
    return Path(name).resolve().name if Path(name).exists() else name

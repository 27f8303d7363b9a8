"""`enuf.load`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from enuf.base.container import checking, read_container
from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName, format_suffix, open_input
from enuf.base.work import Progress, working
from enuf.models.ngram.model import KIND, Model
from enuf.models.ngram.text_model import TextModel

if TYPE_CHECKING:
    from enuf.labelled.classifier import Classifier
    from enuf.models.ngram.class_model import ClassModel

Text = TypeVar("Text", bound=TextModel)

_KENLM_BINARY = b"mmap lm "
_MODEL_SUFFIXES = (".enuf", ".arpa", ".lm")
_ARPA_HEADER = re.compile(rb"\\data\\\s+ngram\s+1\s*=")


def load(
    path: PathName,
    *,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Progress | None = None,
) -> "Model | ClassModel | Classifier":
    """Open an .enuf model, or an ARPA file of any name, plain or compressed.

    An .enuf file is checked and memory-mapped, so processes share its pages.
    """
    with working(threads, progress):
        head = _head(path)
        if head.startswith(_KENLM_BINARY):
            raise DataError(f"{path}: a KenLM binary; give the ARPA file that it was built from")
        if format_suffix(path) != ".enuf" and not _is_container(head):
            return Model.of_arpa(path, encoding)
        container = read_container(path)
        if container.kind == "classifier":
            from enuf.labelled.classifier import Classifier

            return Classifier.load(path, container)
        if container.kind == "classes":
            from enuf.models.ngram.class_model import ClassModel

            with checking(path):
                return ClassModel.of_container(container)
        if container.kind != KIND:
            raise DataError(f"{path}: holds {container.kind!r}, not a model that this enuf knows")
        with checking(path):
            return Model.of_container(container)


def text_model(given: TextModel | PathName, encoding: str = "utf-8") -> TextModel:
    """This model, or the one in this file, for a job that needs a model of text."""
    named = isinstance(given, str | os.PathLike)
    model = load(given, encoding=encoding) if isinstance(given, str | os.PathLike) else given
    if not isinstance(model, TextModel):
        raise UsageError(f"{given if named else type(given).__name__}: not a model of text")
    return model


def backoff_model(given: TextModel | PathName, encoding: str = "utf-8") -> Model:
    """The same, for a job that needs a back-off model of words."""
    from enuf.models.ngram.mixture import Mixture

    model = text_model(given, encoding)
    if isinstance(model, Mixture):
        return model.merged()
    if not isinstance(model, Model):
        raise UsageError(f"{given}: this needs a back-off model whose histories are words")
    return model


def is_model(given: object) -> bool:
    """Whether this is a model or its file, where text is also allowed."""
    if not isinstance(given, str | os.PathLike):
        return isinstance(given, TextModel)
    if format_suffix(given) in _MODEL_SUFFIXES:
        return True
    if not (head := _head(given)):
        return False
    with open_input(given) as file:
        return _is_container(head) or bool(
            head.startswith(_KENLM_BINARY) or _ARPA_HEADER.search(file.read(1 << 14))
        )


def retokenized(model: Text, tokenize: Any, lower: bool | None, sentences: str | None) -> Text:
    """The model, reading text with these options where they are not None."""
    tokenizer = model.tokenizer.but(tokenize, lower, sentences)
    return model if tokenizer == model.tokenizer else replace(model, tokenizer=tokenizer)  # type: ignore[type-var]


def _is_container(head: bytes) -> bool:
    return head.endswith(b"\0{")


def _head(path: PathName) -> bytes:
    """The first bytes of a plain file. A pipe is left unread, and the readers report errors."""
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(9)
    except OSError:
        pass
    return b""

"""`enuf.load`."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from enuf.api import options as shared
from enuf.api.verb import pick
from enuf.base.container import checking, read_container
from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName, format_suffix, open_input
from enuf.base.urls import url_of
from enuf.base.work import Progress, working
from enuf.data.formats import format_of
from enuf.models.ngram.model import Model
from enuf.models.ngram.text_model import TextModel

if TYPE_CHECKING:
    from enuf.labelled.classifier import Classifier, Regressor
    from enuf.models.ngram.class_model import ClassModel

Text = TypeVar("Text", bound=TextModel)

_KENLM_BINARY = b"mmap lm "
_KINDS = {
    "ngram": "enuf.models.ngram.model:Model",
    "classes": "enuf.models.ngram.class_model:ClassModel",
    "classifier": "enuf.labelled.classifier:TableModel",
    "labelled": "enuf.labelled.classifier:TableModel",
}
"""The class that opens each kind of .enuf file, with its `of_container`."""
_ARPA_HEADER = re.compile(rb"\\data\\\s+ngram\s+1\s*=")


def load(
    path: PathName,
    *,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Progress | None = None,
) -> "Model | ClassModel | Classifier | Regressor":
    """Open an .enuf model, or an ARPA file of any name, plain or compressed.

    An .enuf file is checked and memory-mapped, so processes share its pages.
    """
    with working(threads, progress):
        head = _head(path)
        if head.startswith(_KENLM_BINARY):
            raise DataError(f"{path}: a KenLM binary; give the ARPA file that it was built from")
        if format_suffix(path) != ".enuf" and not _is_container(head):
            return Model.of_arpa(path, encoding)
        if url_of(path):
            raise DataError(f"{path}: an .enuf model is mapped from disk, so download it first")
        container = read_container(path)
        if container.kind not in _KINDS:
            raise DataError(f"{path}: holds {container.kind!r}, not a model that this enuf knows")
        with checking(path):
            model: Model = resolve_name(_KINDS[container.kind]).of_container(container)
        return model


def opened(given: Any, encoding: str = "utf-8") -> Any:
    """This model, or the one in this file."""
    return load(given, encoding=encoding) if isinstance(given, str | os.PathLike) else given


def text_model(given: TextModel | PathName, encoding: str = "utf-8") -> TextModel:
    """This model, or the one in this file, for a job that needs a model of text."""
    named = isinstance(given, str | os.PathLike)
    model = opened(given, encoding)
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
    if format_of(given).holds == "model":
        return True
    if not (head := _head(given)):
        return False
    with open_input(given) as file:
        return _is_container(head) or bool(
            head.startswith(_KENLM_BINARY) or _ARPA_HEADER.search(file.read(1 << 14))
        )


def retokenized(model: Text, options: Mapping[str, Any]) -> Text:
    """The model, reading text as these options say, where they say anything."""
    tokenizer = model.tokenizer.with_options(**pick(options, shared.Tokenizing))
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

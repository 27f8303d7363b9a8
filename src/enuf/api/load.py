"""`enuf.load`."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar, cast

from enuf.api import options as shared
from enuf.api.verb import pick
from enuf.base.container import checking, read_container
from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName, format_suffix, open_input
from enuf.base.urls import url_of
from enuf.base.work import Progress, working
from enuf.data.formats import format_of
from enuf.models.ngram.mapped import MappedFile
from enuf.models.ngram.model import Model
from enuf.models.ngram.packed_model import PackedModel
from enuf.models.ngram.text_model import TextModel

if TYPE_CHECKING:
    from enuf.labelled.classifier import Classifier, Regressor
    from enuf.models.ngram.class_model import ClassModel

Text = TypeVar("Text", bound=TextModel)

_KINDS = {
    "ngram": "enuf.models.ngram.model:Model",
    "compact": "enuf.models.ngram.compact_model:CompactModel",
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
) -> "Model | PackedModel | ClassModel | Classifier | Regressor":
    """Open an .enuf model, a KenLM binary, or an ARPA file, plain or compressed. Any name will do.

    The first two are checked and memory-mapped, so processes share its pages.
    """
    with working(threads, progress):
        if is_arpa(path):
            return Model.of_arpa(path, encoding)
        model = _mapped(path)
        if isinstance(model, TextModel):
            model = replace(model, file=MappedFile.at(path, load))  # type: ignore[type-var]
        return cast(Model, model)


def is_arpa(path: PathName) -> bool:
    """Whether a model's file can only be ARPA."""
    head = _head(path)
    return not (format_suffix(path) == ".enuf" or _is_container(head) or _is_kenlm(head))


def _mapped(path: PathName) -> Any:
    if _is_kenlm(_head(path)):
        return PackedModel.of_kenlm(path)
    if url_of(path):
        raise DataError(f"{path}: an .enuf model is mapped from disk, so download it first")
    container = read_container(path)
    if container.kind not in _KINDS:
        raise DataError(f"{path}: holds {container.kind!r}, not a model that this enuf knows")
    with checking(path):
        return resolve_name(_KINDS[container.kind]).of_container(container)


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
    if isinstance(model, PackedModel):
        return model.unpacked()
    if not isinstance(model, Model):
        name = model.file.path if model.file else given
        raise UsageError(f"{name}: this needs a back-off model whose histories are words")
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
            _is_kenlm(head) or _ARPA_HEADER.search(file.read(1 << 14))
        )


def retokenized(model: Text, options: Mapping[str, Any]) -> Text:
    """The model, reading text as these options say, where they say anything."""
    tokenizer = model.tokenizer.with_options(**pick(options, shared.Tokenizing))
    return model if tokenizer == model.tokenizer else replace(model, tokenizer=tokenizer)  # type: ignore[type-var]


def _is_container(head: bytes) -> bool:
    return head.endswith(b"\0{")


def _is_kenlm(head: bytes) -> bool:
    return head.startswith(b"mmap lm ")


def _head(path: PathName) -> bytes:
    """The first bytes of a plain file. A pipe is left unread, and the readers report errors."""
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(9)
    except OSError:
        pass
    return b""

"""What an input of text is, and the options for reading it."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from enuf.base.errors import UsageError, check_choice
from enuf.base.files import PathName, display_name, files_of, format_suffix
from enuf.data import decoding
from enuf.data.text.tokenizer import Tokenizer

Input = PathName | Iterable[str] | Iterable[Sequence[str]] | Iterable[os.PathLike[str]]
"""A file or folder; or an iterable of texts, of token lists or of paths."""

FORMATS = ("text", "jsonl", "csv", "tsv", "parquet", "xlsx", "conllu", "tagged", "columns")
_FORMAT_OF_SUFFIX = {f".{name}": name for name in FORMATS} | {
    ".txt": "text", ".ndjson": "jsonl", ".json": "jsonl", ".pq": "parquet",
}  # fmt: skip
COUNT_SUFFIXES = (".counts", ".count")
HEAD_BYTES = 1 << 14
_COUNT_LINE = re.compile(rb"[^\t]+\t\d+\s*")


@dataclass(frozen=True)
class Reading:
    """How inputs are read."""

    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    format: str | None = None
    field: str = "text"
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        decoding.check_encoding(self.encoding)
        if self.format is not None:
            check_choice("format", self.format, FORMATS)


class Documents(NamedTuple):
    """Where some documents come from."""

    sources: list[str]
    lines: list[int]
    """The line of a record, or the number of an item, from 1. A whole file has 0."""
    records: list[str | None]
    """A JSONL record as it was written."""

    def extend(self, other: "Documents") -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine.extend(theirs)  # type: ignore[attr-defined]


def no_documents() -> Documents:
    return Documents([], [], [])


def describe(inputs: Sequence[Input]) -> str:
    """The inputs' name in a message."""
    names = [display_name(given) for given in inputs if isinstance(given, str | os.PathLike)]
    return ", ".join(names[:3]) + ", ..." * (len(names) > 3) or "the input"


def format_of(path: PathName, format: str | None) -> str:
    return format or _FORMAT_OF_SUFFIX.get(format_suffix(path), "text")


def looks_like_counts(start: bytes) -> bool:
    """Whether every line is an n-gram and its count, and a sentence mark is among them."""
    head = start[:HEAD_BYTES].removeprefix(BOM_UTF8).replace(b"\r", b"\n")
    if not (head.startswith(b"<s>\t") or b"\n<s>\t" in head or b"</s>\t" in head):
        return False
    lines = [line for line in head.split(b"\n")[:-1] if line]
    return bool(lines) and all(map(_COUNT_LINE.fullmatch, lines))


def check_apart(option: str, other: Input | None, inputs: Iterable[Input | None]) -> None:
    """Refuse test or held-out text whose files are also among the inputs."""
    if other is None:
        return
    taken = {file.resolve() for given in inputs for file in files_of(given)}
    for file in files_of(other):
        if file.resolve() in taken:
            raise UsageError(
                f"{display_name(file)}: the {option} text is also trained or tuned on; "
                "keep it apart from the other inputs"
            )

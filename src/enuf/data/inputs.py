"""What an input of text is, and the options for reading it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from enuf.base.errors import UsageError, check_choice
from enuf.base.files import PathName, display_name, files_of, format_suffix
from enuf.data import decoding
from enuf.data.formats import TEXT_FORMATS, named_format
from enuf.data.text.tokenizer import Tokenizer

Input = PathName | Iterable[str] | Iterable[Sequence[str]] | Iterable[os.PathLike[str]]
"""A file or folder; or an iterable of texts, of token lists or of paths."""

_NAMES_JUDGED = 100
_LONGEST_NAME = 4096
_PROSE_SUFFIXES = (".md", ".rst")


@dataclass(frozen=True)
class Reading:
    """How inputs are read."""

    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    format: str | None = None
    field: str = "text"
    encoding: str = "utf-8"
    assumes_spaces: bool = False
    """Whether nobody chose the tokenizer, so that text with no spaces between words is refused."""

    def __post_init__(self) -> None:
        decoding.check_encoding(self.encoding)
        if self.format is not None:
            check_choice("format", self.format, TEXT_FORMATS)


class Origins(NamedTuple):
    """Where some documents come from."""

    sources: list[str]
    lines: list[int]
    """The line of a record, or the number of an item, from 1. A whole file has 0."""
    records: list[str | None]
    """A JSONL record as it was written."""

    def extend(self, other: "Origins") -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine.extend(theirs)  # type: ignore[attr-defined]


def no_origins() -> Origins:
    return Origins([], [], [])


def describe(inputs: Sequence[Input]) -> str:
    """The inputs' name in a message."""
    names = [display_name(given) for given in inputs if isinstance(given, str | os.PathLike)]
    return ", ".join(names[:3]) + ", ..." * (len(names) > 3) or "the input"


def paths_or_texts(given: Any) -> Any:
    """The one rule for an iterable of strings: as a list of `Path`s if they name files.

    Strings are names if they all end in a known extension, or all exist with a dot or a slash in
    them. Text is anything else, unless some of it could be names: that is refused.
    """
    if isinstance(given, str | bytes | Mapping) or hasattr(given, "columns"):
        return given
    if not isinstance(given, Iterable):
        return given
    first = list(islice(given, _NAMES_JUDGED))
    if isinstance(given, Iterator):
        given = chain(first, given)
    if not first or not all(isinstance(item, str | os.PathLike) for item in first):
        return given
    named = [_is_file_name(item) for item in first]
    if any(named) and all(
        it or _has_extension(item) for it, item in zip(named, first, strict=True)
    ):
        paths = list(map(Path, given))
        return sorted(paths) if isinstance(given, Set) else paths
    texts = [item for item in first if not _is_file_name(item)]
    found = [item for item in first if str(item).strip("./") and _exists(item)]
    words = all(len(item.split()) == 1 and "\n" not in item for item in texts)
    if len(found) == len(first) or (words and any(map(_is_file_name, found))):
        raise UsageError(ambiguous(found[0]))
    return given


def check_is_text(text: str) -> None:
    """Refuse a string that is meant as text, if it is more likely the name of a file."""
    if _is_file_name(text) or (text.strip("./") and _is_file(text)):
        raise UsageError(ambiguous(text))


def ambiguous(name: object) -> str:
    return (
        f"{str(name)!r} could be text or a file: pass a pathlib.Path for a file, "
        "or end the string with a line break for text"
    )


def _is_file_name(item: PathName) -> bool:
    if not isinstance(item, str):
        return True
    if "\n" in item or len(item) > _LONGEST_NAME or not item.strip("./"):
        return False
    if _has_extension(item) and len(item.split()) == 1:
        return True
    return ("." in item or os.sep in item) and _exists(item)


def _has_extension(item: str) -> bool:
    return "\n" not in item and bool(named_format(item) or format_suffix(item) in _PROSE_SUFFIXES)


_exists, _is_file = os.path.exists, os.path.isfile  # unlike Path's, these take any string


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

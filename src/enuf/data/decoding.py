"""Files to text, a piece at a time."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName, display_name, open_input
from enuf.data.formats import refuse_documents

CHUNK_BYTES = 1 << 20
MAX_TOKEN = 1 << 24
MAX_RECORD = 1 << 28

_CONTROLS = dict.fromkeys([*range(9), *range(14, 27), *range(28, 32)])
_HEAD = 4096
_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LATER_MARKS = re.compile("(?<=[\r\n])\ufeff+")


class NotTextError(DataError):
    """A file shows from its start that it holds no text: it is binary, or lacks the field."""


class DocumentError(NotTextError):
    """A binary file holds text that cannot be read from it, as a PDF does."""


def check_encoding(encoding: str) -> None:
    try:
        "x".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise UsageError(f"unknown encoding {encoding!r}") from None


def read_text(path: PathName, encoding: str = "utf-8") -> Iterator[str]:
    """A file's text in pieces, with no byte-order marks and every line end as LF."""
    check_encoding(encoding)
    name = display_name(path)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line, first, line_start = 1, True, True
    with open_input(path) as file:
        while True:
            # One system call at a time, so that Ctrl-C gets through while a pipe is silent.
            chunk = file.read1(CHUNK_BYTES)  # type: ignore[attr-defined]
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                place = f"{name}, line {line + len((before + b'.').splitlines()) - 1:,}"
                if first:
                    _name_if_known(name, chunk, encoding)
                binary = first and b"\0" in chunk[:_HEAD]
                raise (NotTextError if binary else DataError)(
                    f"{place}: not {encoding} text; name its encoding with --encoding"
                ) from None
            if text := without_byte_order_marks(text, line_start=line_start):
                if first:
                    _check_not_binary(name, chunk, text[:_HEAD], encoding)
                first, line_start = False, text.endswith("\n")
            yield text
            if not chunk:
                return
            codes = np.frombuffer(chunk, np.uint8)
            line += int(np.count_nonzero(codes == 10) or np.count_nonzero(codes == 13))


def without_byte_order_marks(text: str, *, line_start: bool = True) -> str:
    """Files that were joined end to end have their marks at the start of later lines."""
    if "\ufeff" not in text:
        return text
    return _LATER_MARKS.sub("", text.lstrip("\ufeff") if line_start else text)


def read_whole_units(
    path: PathName, encoding: str, safe_cut: Callable[[str], int], unit: str, longest: int
) -> Iterator[str]:
    """A file's text in pieces that end where `safe_cut` says, so that no unit is split."""
    return in_whole_units(read_text(path, encoding), display_name(path), safe_cut, unit, longest)


def in_whole_units(
    pieces: Iterable[str], name: str, safe_cut: Callable[[str], int], unit: str, longest: int
) -> Iterator[str]:
    """The same for text that is already being read."""
    held: list[str] = []
    waiting = read = 0
    for text in pieces:
        if cut := safe_cut(text):
            yield "".join([*held, text[:cut]])
            held, waiting = [], 0
        held.append(text[cut:])
        waiting += len(text) - cut
        read += len(text)
        if waiting > longest:
            raise DataError(
                f"{name}, character {read - waiting + 1:,}: "
                f"a {unit} is longer than the limit of {longest:,} characters"
            )
    if waiting:
        yield "".join(held)


def read_whole_lines(path: PathName, encoding: str) -> Iterator[str]:
    """A file's text in pieces of whole lines, each piece without its last line end."""
    for text in read_whole_units(path, encoding, lambda t: t.rfind("\n") + 1, "line", MAX_RECORD):
        yield text.removesuffix("\n")


def read_lines(path: PathName, encoding: str = "utf-8") -> Iterator[list[str]]:
    """A file's lines, many at a time, without their ends."""
    return (text.split("\n") for text in read_whole_lines(path, encoding))


def _name_if_known(name: str, start: bytes, encoding: str) -> None:
    """Refuse a file that could not be decoded by saying what it is, if its start tells."""
    refuse_documents(name, start, DocumentError)
    for mark, marked in _MARKED_ENCODINGS.items():
        if start.startswith(mark) and codecs.lookup(encoding).name != marked:
            raise DataError(
                f"{name}, line 1: not {encoding} text; save it so, or say --encoding {marked}"
            )


def _check_not_binary(name: str, chunk: bytes, head: str, encoding: str) -> None:
    controls = len(head) - len(head.translate(_CONTROLS))
    if controls > 8 and controls > 0.3 * len(head):
        _name_if_known(name, chunk, encoding)
        raise NotTextError(
            f"{name}, line 1: binary data, not {encoding} text; name its encoding with --encoding"
        )

"""Taking <s> and </s> off the ends of lines, where cutting into tokens would not find them.

White space leaves a mark joined to its word, and every other tokenizer takes it apart.
"""

import re
from collections.abc import Iterable, Iterator

_FIRST, _LAST = r"<s>(?<=[\r\n]<s>)", r"</s>(?= *[\r\n])"
_JOINED = re.compile(_FIRST + r"(?=\S)"), re.compile(_LAST + r"(?<=\S</s>)")
_ANY = re.compile(_FIRST + " *"), re.compile(_LAST)
_TAIL = 1 << 10  # of a long line, enough to hold its last mark


def without_marks(text: str, tokenize: str, before: str = "\n", after: str = "\n") -> str:
    """`before` and `after` are the characters on either side of the text."""
    if ">" not in text:
        return text
    text = before + text + after
    for mark in _JOINED if tokenize == "whitespace" else _ANY:
        text = mark.sub("", text)
    return text[1:-1]


def pieces_without_marks(pieces: Iterable[str], tokenize: str) -> Iterator[str]:
    """The same for a file, whose pieces may end anywhere."""
    before, held = "\n", ""
    for piece in pieces:
        text = held + piece
        cut = text.rfind("\n") + 1
        if len(text) - cut > 2 * _TAIL:
            cut = len(text) - _TAIL
        if cut:
            yield without_marks(text[:cut], tokenize, before, ".")
            before = text[cut - 1]
        held = text[cut:]
    yield without_marks(held, tokenize, before)

"""Taking <s> and </s> off the ends of lines, where cutting into tokens would not find them.

White space leaves a mark joined to its word, and every other tokenizer takes it apart.
"""

import re
from collections.abc import Iterable, Iterator

_LINE_START, _LINE_END = r"(?<=[\r\n]<s>)", r"(?= *[\r\n])"
_JOINED = re.compile(rf"<s>(?=\S){_LINE_START}"), re.compile(rf"</s>(?<=\S</s>){_LINE_END}")
_ANY = re.compile(f"<s>{_LINE_START} *"), re.compile(f"</s>{_LINE_END}")
_TAIL = 1 << 10  # of a long line, enough to hold its last mark


def without_marks(text: str, tokenize: str, before: str = "\n", after: str = "\n") -> str:
    """`before` and `after` are the characters on either side of the text."""
    if ">" not in text or "s>" not in text:  # the first test is far faster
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

"""How words that hold white space are spelt in ARPA and in count files.

White space inside a word is written as its code, such as <U+0020>. A word that already holds such
a code has its < written as <U+003C>, so reading always undoes writing.
"""

import re

import numpy as np

from enuf.data.text.characters import WHITE_SPACE
from enuf.data.text.spans import PADDING, Spans

_CODES = rb"U\+00(00|09|0A|0B|0C|0D|20|3C)>"
_UNWRITABLE = re.compile(b"[" + WHITE_SPACE.encode() + b"]|<(?=" + _CODES + b")")
_ESCAPED = re.compile(b"<" + _CODES)


def escaped(words: Spans) -> Spans:
    """A vocabulary's words, as they are written."""
    text = words.text[:-PADDING].tobytes()
    blanks = len(text) - len(text.translate(None, WHITE_SPACE.encode()))
    if blanks == len(words.begin) and not _ESCAPED.search(text):  # only the line end after each
        return words
    return Spans.of(_UNWRITABLE.sub(lambda m: b"<U+%04X>" % ord(m[0]), w) for w in _each(words))


def unescaped(words: Spans) -> Spans:
    """The words that these written forms stand for."""
    if not _ESCAPED.search(words.text.tobytes()):
        return words
    return Spans.of(_ESCAPED.sub(lambda m: bytes([int(m[1], 16)]), w) for w in _each(words))


def _each(words: Spans) -> list[bytes]:
    text = words.text.tobytes()
    return [text[begin:end] for begin, end in np.stack([words.begin, words.end], 1).tolist()]

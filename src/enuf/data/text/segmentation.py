"""Where punctuation ends a sentence."""

import re
from itertools import chain

from enuf.data.text.characters import SENTENCE_BYTE, WHITE_SPACE

_CLOSERS = "\"'”’»)\\]"
_TITLES = "Mr Mrs Ms Messrs Dr Prof St Sr Jr Mt No Gen Col Capt Lt Rev Hon Gov Sen Rep vs cf Fig"
_NO_TITLE = "".join(
    rf"(?<!\b{title}\.)" for title in [*_TITLES.split(), "[A-HJ-Z]", r"[A-Za-z]\.[A-Za-z]"]
)
_SENTENCE = re.compile(
    rf"([.!?…।؟。！？](?:(?<=[。！？])[。！？」』{_CLOSERS}]*+"
    rf"|{_NO_TITLE}[{_CLOSERS}]*+(?=\s++[\"'“‘«(\[]*+[^a-zß-ÿα-ωа-џ,;.])))"
)
LAST_SAFE_SPACE = re.compile(rf"(?s).*(?:[^\s.!?…।؟{_CLOSERS}](?=[{WHITE_SPACE}])|。(?=\w))")
"""Matches up to the last place where a cut cannot hide the end of a sentence."""


def mark_sentences(text: str) -> bytes:
    """UTF-8 with SENTENCE_BYTE after each sentence."""
    pieces = map(str.encode, _SENTENCE.split(text))
    return SENTENCE_BYTE.join(map(b"".join, zip(pieces, chain(pieces, [b""]), strict=False)))

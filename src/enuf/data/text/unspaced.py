"""Telling text whose script puts no spaces between words, and that nobody has cut into them."""

import re

from enuf.base.errors import UsageError

_SAMPLES, _SAMPLE_BYTES = 16, 1 << 10
_LEAST_CHARACTERS = 100
# Each script's letters, a mean length that its words stay well under, and the tokenizer for it.
_SCRIPTS = {
    "Chinese or Japanese": (re.compile("[\u3040-\u30ff\u3400-\u9fff]"), 4, "words"),
    "Thai, Lao, Tibetan, Burmese or Khmer": (
        re.compile("[\u0e00-\u109f\u1780-\u17ff]"),
        12,
        "chars",
    ),
}


def refuse_unspaced(text: bytes, name: str) -> None:
    """Refuse UTF-8 in which white space mostly parts whole clauses, not words."""
    step = max(len(text) // _SAMPLES, _SAMPLE_BYTES)
    sample = b"".join(text[at : at + _SAMPLE_BYTES] for at in range(0, len(text), step))
    tokens = sample.replace(b"\xff", b" ").decode(errors="ignore").split()
    for script, (letter, longest, tokenizer) in _SCRIPTS.items():
        lengths = list(map(len, filter(letter.search, tokens)))
        if sum(lengths) > max(longest * len(lengths), sum(map(len, tokens)) / 2, _LEAST_CHARACTERS):
            raise UsageError(
                f"{name}: {script} text with no spaces between its words; say --tokenize "
                f"{tokenizer}, or --tokenize whitespace if it is already cut as you want"
            )

"""How an ARPA file names its tokenizer, so that no other is used with it.

ARPA has no place for a remark: NeMo refuses any line before the header, and KenLM any text after
it but n-grams. Every reader allows blank lines at the end. So the remark is a last line of white
space, with a space for each 0 bit and a tab for each 1.
"""

import re

import numpy as np

from enuf.data.text.tokenizer import ABSENT, Tokenizer

_REMARK = re.compile(
    r"# tokenizer: (?:(whitespace|words|chars)|(sentencepiece|huggingface) (\w+))"
    r" (lines|split|none)( lower)?"
)
_BITS = np.frombuffer(b" \t", np.uint8)


def naming_line(tokenizer: Tokenizer) -> bytes:
    """What follows the end of the model. The default tokenizer needs nothing."""
    if tokenizer == Tokenizer():
        return b""
    checksum = f" {tokenizer.checksum}" if tokenizer.definition else ""
    how = f"{tokenizer.tokenize}{checksum} {tokenizer.sentences}{' lower' * tokenizer.lower}"
    remark = np.frombuffer(f"# tokenizer: {how}".encode(), np.uint8)
    return _BITS[np.unpackbits(remark)].tobytes() + b"\n"


def named_tokenizer(before: str, after: str) -> Tokenizer:
    """From the text around a model. Earlier releases wrote the remark as it is, on line 1."""
    bits = np.frombuffer(after.strip("\n").encode(), np.uint8) == _BITS[1]
    said = _REMARK.match(np.packbits(bits).tobytes().decode("latin-1")) or _REMARK.match(before)
    if not said:
        return Tokenizer()
    own, outside, checksum, sentences, lower = said.groups()
    return Tokenizer(own or outside, bool(lower), sentences, ABSENT + checksum if outside else "")

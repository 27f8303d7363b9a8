"""Roget's Thesaurus of 1911, as in Project Gutenberg's eBook 22."""

import re

from enuf.base.errors import DataError
from enuf.base.files import PathName
from enuf.data.decoding import read_text
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Table

_CATEGORY = re.compile(r"^[ \t]*#(\d+[a-z]?)\.", re.MULTILINE)
_PART = re.compile(r"\b(N|V|Adj|Adv|Int|Phr)\.")
_ASIDES = re.compile(r"<--.*?-->|\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)", re.DOTALL)
_REFERENCES = re.compile(r"&c\.?(\s*(n|v|adj|adv)\.)?|\d+[a-z]?|[|!]")
_END = re.compile(r"^(%|End of (the )?Project Gutenberg|\*\*\* ?END)", re.MULTILINE)


def read_roget(path: PathName, encoding: str = "utf-8") -> Table:
    """A row for each single word of each category: word, category, name, and part (N, V, Adj...).

    A category is its number, such as 737b, and its name is its heading.
    """
    _, *pieces = _CATEGORY.split("".join(read_text(path, encoding)))
    rows = []
    for number, text in zip(pieces[::2], pieces[1::2], strict=True):
        heading, *parts = _PART.split(_ASIDES.sub(" ", _END.split(text)[0]))
        name = " ".join(re.findall(r"[A-Za-z]+", heading)[:3])
        for part, body in zip(parts[::2], parts[1::2], strict=True):
            phrases = map(str.strip, re.split(r"[,;.]", _REFERENCES.sub(" ", body)))
            rows += [(it.lower(), number, name, part) for it in phrases if it.isalpha()]
    if not rows:
        raise DataError(
            f"{path}: no category opens like '#1. Existence. -- N.'; "
            "give Roget's Thesaurus as in Project Gutenberg's eBook 22"
        )
    columns = zip(*dict.fromkeys(rows), strict=True)
    return read_table(dict(zip(("word", "category", "name", "part"), columns, strict=True)))

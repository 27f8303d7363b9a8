"""fastText's lines: a text, and its labels as words that start with __label__."""

import numpy as np

from enuf.base.arrays import offsets_of
from enuf.data.tables.arrow import matches, pa, pc, to_numpy, unlisted
from enuf.data.tables.file import TableFile
from enuf.data.tables.table import Table

_PREFIX = "__label__"


def read_fasttext(file: TableFile) -> Table:
    lines = pc.split_pattern(file.text.array, "\n").flatten()
    rows = np.flatnonzero(matches(lines, r"\S"))
    lines = lines.take(rows)
    words = pc.ascii_split_whitespace(lines)
    marked = pc.starts_with(words.flatten(), _PREFIX)
    names = pc.utf8_slice_codeunits(words.flatten().filter(marked), len(_PREFIX), 2**31)
    counts = np.bincount(
        to_numpy(pc.list_parent_indices(words).filter(marked)), minlength=len(rows)
    )
    labels = pa.LargeListArray.from_arrays(offsets_of(counts), pc.utf8_rtrim(names, ","))
    texts = pc.replace_substring_regex(lines, rf"(^|\s){_PREFIX}\S*", "")
    cells = {
        "text": pa.chunked_array([pc.utf8_trim_whitespace(texts)]),
        "label": unlisted(pa.chunked_array([labels])),
    }
    return Table(cells, (rows + 1).astype(np.uint32), {0: file.name})

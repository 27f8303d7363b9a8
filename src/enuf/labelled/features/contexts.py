"""What a tagger sees of a word: its spelling, and its neighbours in the sentence."""

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.hashing import mix
from enuf.base.kernel import kernel
from enuf.counting.bins.transforms import transform
from enuf.data.tables.table import Table
from enuf.data.tables.words import hash_texts
from enuf.labelled.features.ngrams import BUCKETS, Counted

_SPELLINGS = {
    "word": [],
    "lower": ["lower"],
    "shape": ["shape"],
    **{f"suffix{length}": ["lower", f"suffix{length}"] for length in (1, 2, 3, 4, 5)},
    **{f"prefix{length}": [f"prefix{length}"] for length in (2, 3, 4, 5)},
}
# Each feature is a pair of (spelling, offset). Stored models depend on this order.
_ALONE = [
    *((spelling, 0) for spelling in _SPELLINGS),
    *((spelling, offset) for spelling in ("lower", "shape") for offset in (-2, -1, 1, 2)),
    *(("suffix3", offset) for offset in (-1, 1)),
    ("lower", -3),
]
_TEMPLATES = [
    *((each, each) for each in _ALONE),
    *(
        ((it, 0), (other, offset))
        for it, other in (("lower", "lower"), ("shape", "shape"), ("shape", "lower"))
        for offset in (-1, 1)
    ),
    (("lower", -2), ("lower", -1)),
    (("shape", -1), ("shape", 1)),
]


def count_contexts(table: Table, name: str) -> Counted:
    """Each row has one bucket for each template."""
    column, sentences = table.column(name), np.flatnonzero(table.opens())
    spelt = [hash_texts(transform(column.values, each, {})[0]) for each in _SPELLINGS.values()]
    hashes = np.vstack([np.stack(spelt, axis=1), np.ones(len(spelt), np.uint64)])  # for a gap
    templates = np.array(
        [[(list(_SPELLINGS).index(it), at) for it, at in each] for each in _TEMPLATES]
    )
    bucket = np.empty((table.rows, len(templates)), np.int32)
    _fill(hashes, column.ids, np.append(sentences, table.rows), templates, bucket)
    start = np.arange(table.rows + 1) * len(templates)
    return Counted(start, bucket.ravel(), np.ones(bucket.size, np.float32))


@kernel
def _fill(
    hashes: Array, ids: Integers, starts: Integers, templates: Integers, bucket: Integers
) -> None:
    """Hash each template's parts for each row. `hashes` is by word and spelling."""
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1]
        for row in range(first, last):
            for template in range(len(templates)):
                state = mix(0, template)
                for part in range(templates.shape[1]):
                    spelling, at = templates[template, part, 0], row + templates[template, part, 1]
                    state = mix(
                        state, hashes[ids[at], spelling] if first <= at < last else np.uint64(0)
                    )
                bucket[row, template] = state % np.uint64(BUCKETS)

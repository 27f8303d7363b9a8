"""How often the next word is not among a model's likeliest few."""

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers, frozen
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges
from enuf.data.text.vocabulary import BEGIN, UNKNOWN
from enuf.models.trie.predict import successor
from enuf.models.trie.trie import Trie


def misses(trie: Trie, tokens: Ids, top: int) -> tuple[Floats, Floats]:
    """For each token but <s>: is it missed by the likeliest word, and by the `top` likeliest?

    Where words tie, this is the chance of a miss. An unknown word is always missed.
    """
    above, level = np.empty((2, len(tokens)), np.int64)
    arrays = (*trie.arrays.values(), _likeliest_first(trie))
    parallel_ranges(_rank, len(tokens), *arrays, frozen(tokens), top, above, level)
    above, level = above[tokens != BEGIN], level[tokens != BEGIN]
    return 1 - np.clip((1 - above) / level, 0, 1), 1 - np.clip((top - above) / level, 0, 1)


def _likeliest_first(trie: Trie) -> Integers:
    """The entries, with those of each context in falling order of probability."""
    sizes = np.diff(trie.start, prepend=0).astype(np.int64)
    keys = np.repeat(np.arange(len(sizes), dtype=np.uint64) << np.uint64(32), sizes)
    bits = trie.log10.view(np.uint32)
    keys |= np.where(bits >> 31, bits, 2**31 - 1 - bits)  # these rise as the float falls
    return np.argsort(keys)


@kernel
def _rank(
    first: int,
    last: int,
    orders: Integers,
    start: Integers,
    value: Ids,
    log10: Floats,
    backoff: Floats,
    likeliest: Integers,
    tokens: Ids,
    top: int,
    above: Integers,
    level: Integers,
) -> None:
    """How many words are likelier than each token, up to `top`, and how many just as likely."""
    order = len(orders) - 1
    context = np.full(order + 1, MISSING)  # by length: the entry of the words just before
    weight = np.empty(order)  # by length: the back-off weights of the longer contexts
    for i in range(max(first - order + 1, 0), last):
        word, own, passed = tokens[i], -np.inf, 0.0
        for length in range(order - 1, -1, -1):
            weight[length] = passed
            passed += backoff[context[length]] if context[length] != MISSING else 0.0
        likelier, alike = (top if word == UNKNOWN else 0), 1
        for length in range(order):
            entry = successor(start, value, context[length], word) if length else np.int64(word)
            own = weight[length] + log10[entry] if entry != MISSING else own
        for length in range(order - 1, -1, -1):
            here = context[length]
            if word == BEGIN or (length and here == MISSING):
                continue
            for place in range(start[here] if length else 0, start[here + 1 if length else 0]):
                rival, score = value[likeliest[place]], weight[length] + log10[likeliest[place]]
                if score < own or likelier >= top:
                    break
                counts = rival != word and rival != UNKNOWN and rival != BEGIN
                for longer in range(length + 1, order):  # a longer context has the last word
                    counts = counts and successor(start, value, context[longer], rival) == MISSING
                likelier += counts and score > own
                alike += counts and score == own
        if i >= first:
            above[i], level[i] = likelier, alike
        for length in range(order - 1, 0, -1):
            entry = successor(start, value, context[length - 1], word)
            context[length] = np.int64(word) if length == 1 else MISSING if word == BEGIN else entry

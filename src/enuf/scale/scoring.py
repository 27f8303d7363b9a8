"""Training on some of a spilled text and scoring held-out tokens, with no model put together."""

from dataclasses import replace

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers
from enuf.counting.counts import Level
from enuf.counting.lookup import find_entries
from enuf.data.text.vocabulary import BEGIN
from enuf.estimators.discounting import Discounting
from enuf.scale.corpus import SpilledCorpus
from enuf.scale.counting import Shards, count_in_parts
from enuf.scale.scratch import Scratch
from enuf.scale.smoothing import smooth_in_parts


def score_in_parts(
    training: SpilledCorpus, tokens: Ids, estimator: Discounting, values: int
) -> tuple[Floats, Integers]:
    """Each token's log10 probability, and the order of its longest n-gram that was seen."""
    spilled = training.spilled
    scratch, spool = Scratch.at(spilled.scratch.folder, "trial"), replace(spilled.spool, edges=[0])
    scratch.create()
    scratch.write("renumbered", 0, np.arange(spool.words, dtype=np.uint32))
    seen = np.zeros(spool.words, bool)
    for piece in training.pieces():
        spool.add(scratch, piece)
        seen[piece] = True
    levels = count_in_parts(spilled.workers, scratch, spool)
    smooth_in_parts(spilled.workers, scratch, levels, estimator, [0] * spool.order, values)

    log10, matched = np.zeros(len(tokens)), np.zeros(len(tokens), np.int64)
    contexts: Integers = np.zeros(len(tokens), np.int64)
    for level, _ in levels:
        entries = _back_off(scratch, level, spool.words, contexts, tokens, log10)
        matched += (entries != MISSING) & seen[tokens]
        contexts = np.where(tokens == BEGIN, MISSING, np.roll(entries, 1))
    scratch.remove()
    return log10, matched


def _back_off(
    scratch: Scratch, level: Shards, words: int, contexts: Integers, tokens: Ids, log10: Floats
) -> Integers:
    """Take `log10` up to this order, a shard at a time, and give each token's entry."""
    entries = np.full(len(tokens), MISSING)
    asked = np.flatnonzero(contexts != MISSING)
    keys = contexts[asked] << level.bits | tokens[asked]
    asked, keys = asked[np.argsort(keys)], np.sort(keys)
    for shard in range(level.shards):
        first, last = level.own_bins(shard)
        value = scratch.read(level.name("value"), shard, np.uint32)
        start = np.zeros(last - first, np.uint32)
        if level.depth:
            start = scratch.read(level.name("first"), shard, np.uint32)
            # The whole bin is weighted here. Later shards then replace the entries they find.
            own = asked[slice(*np.searchsorted(keys, np.array([first, last]) << level.bits))]
            backoff = scratch.read(level.name("backoff"), shard, np.float32)
            log10[own] += backoff[contexts[own] - first]
        here = asked[slice(*np.searchsorted(keys, level.key_edges[shard : shard + 2]))]
        bins = Level(np.pad(start, 1, constant_values=(0, len(value))), value, value)
        found = find_entries(bins, contexts[here] - first + 1, tokens[here], words)
        here, found = here[found != MISSING], found[found != MISSING]
        entries[here] = level.edges[shard] + found
        log10[here] = scratch.read(level.name("log10"), shard, np.float32)[found]
    return entries

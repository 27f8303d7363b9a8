"""The likeliest sequence of values: Viterbi's algorithm over a trigram chain, with a beam."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from enuf.base.arrays import MISSING, Floats, Integers, offsets_of
from enuf.base.intrinsics import LANES, count_below
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_map, ranges, thread_count
from enuf.counting.counts import Counts
from enuf.counting.ngrams.count import count_ngrams
from enuf.data.text.vocabulary import BEGIN, END, MARKS
from enuf.estimators.estimator import Estimator
from enuf.models.decisions import Evidence

_FIRST = len(MARKS)  # in the trigrams, state s has the id _FIRST + s
_MOST_CANDIDATES = 32  # the decoder's work can grow as the cube of this
_FIRST_ROOM = 1 << 12
_LEAST_PIECE = 1 << 14


class Candidates(NamedTuple):
    """Observation i may come from the states state[start[i]:start[i + 1]], with these weights."""

    start: Integers
    state: Integers
    weight: Floats

    @classmethod
    def of(cls, evidence: Evidence, bins: Integers, values: int, least: float) -> Self:
        """For each row of `bins`, the values with `least` times the best one's probability or more.

        A row has its bin at each depth, numbered as in `evidence`, or MISSING. Where too many
        values pass, the bar is raised.
        """
        room = len(bins) * _MOST_CANDIDATES + values
        start, state, weight = (
            np.zeros(len(bins) + 1, np.int64),
            np.empty(room, np.int32),
            np.empty(room),
        )
        _list_likely(evidence, bins, least, np.zeros(values), cls(start, state, weight))
        return cls(start, state[: start[-1]].copy(), weight[: start[-1]].copy())

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> Self:
        starts, states, weights = zip(*parts, strict=True)
        sizes = np.concatenate([np.diff(start) for start in starts])
        return cls(offsets_of(sizes), np.concatenate(states), np.concatenate(weights))


class Transitions(NamedTuple):
    """p(c | a, b) = own[entry of c in bin pair[a, b]] + rest[pair[a, b]] * bigram[b, c]

    A bin is searched from its start, so give the commonest states the lowest numbers.
    """

    bigram: Floats
    pair: Integers
    start: Integers
    value: Integers
    own: Floats
    rest: Floats

    @classmethod
    def of(cls, states: Integers, size: int, starts: Integers, estimator: Estimator) -> Self:
        """From sequences of states below `size`. Sequence i is states[starts[i]:starts[i + 1]]."""
        ids = size + _FIRST
        marks = np.tile([BEGIN, END], len(starts) - 1)
        tokens = np.insert(states.astype(np.uint32) + _FIRST, np.repeat(starts, 2)[1:-1], marks)
        counts = Counts(count_ngrams(tokens, ids, 3), ids - 1)
        one, two, three = (estimator.shares(counts, depth) for depth in range(3))
        _, pairs, triples = counts.levels
        seen = np.repeat(np.arange(ids), np.diff(pairs.start)), pairs.value
        bigram = np.outer(two.rest, one.own + one.rest / counts.values).astype(np.float32)
        bigram[seen] += two.own
        pair = np.full((ids, ids), MISSING, np.int32)
        pair[seen] = np.arange(pairs.entries)
        value, own = np.pad(triples.value, (0, LANES)), np.pad(three.own, (0, LANES))
        return cls(bigram, pair, triples.start, value, own, three.rest)

    def decode(
        self, candidates: Candidates, observed: Integers, starts: Integers, beam: float
    ) -> Integers:
        """The state of each observation. A path is dropped below `beam` times the best one."""
        states = np.empty(len(observed), np.int32)
        observed, starts = observed.astype(np.int32, copy=False), starts.astype(np.int64)

        def decode_piece(piece: tuple[int, int]) -> None:
            low, high = np.searchsorted(starts, piece)
            room = _FIRST_ROOM
            while low < high:
                paths = _Paths._make([*np.empty((3, room), np.int64), np.empty(room)])
                low += _viterbi(
                    self, candidates, observed, starts[low : high + 1], beam, paths, states
                )
                room *= 4

        pieces = ranges(len(observed), min(1 + len(observed) // _LEAST_PIECE, 2 * thread_count()))
        list(parallel_map(decode_piece, pieces))
        return states


class _Paths(NamedTuple):
    ends: Integers
    """The last state."""
    pair: Integers
    """The last two, as a bin."""
    back: Integers
    """The path that this one extends."""
    score: Floats


@kernel
def _list_likely(
    evidence: Evidence, bins: Integers, least: float, probability: Floats, out: Candidates
) -> None:
    """For each row of bins, list in `out` the states at least `least` as likely as the best.

    `probability` is scratch by state, and is all zeros before and after.
    """
    size = 0
    for row in range(len(bins)):
        carried, best, listed = 1.0, 0.0, size
        for depth in range(bins.shape[1] - 1, -1, -1):
            here = bins[row, depth]
            if here >= 0 and carried >= least * best:
                for entry in range(evidence.start[here], evidence.start[here + 1]):
                    value, share = evidence.value[entry], carried * evidence.own[entry]
                    if share > 0 and probability[value] == 0:
                        out.state[listed] = value
                        listed += 1
                    probability[value] += share
                    best = max(best, probability[value])
                carried *= evidence.rest[here]
        floor = least * best
        while floor < best:
            kept = 0
            for place in range(size, listed):
                kept += probability[out.state[place]] >= floor
            if kept <= _MOST_CANDIDATES:
                break
            floor = min(2 * floor, best)
        for place in range(size, listed):
            value = out.state[place]
            if probability[value] >= floor and size - out.start[row] < _MOST_CANDIDATES:
                out.state[size], out.weight[size] = value, probability[value]
                size += 1
            probability[value] = 0
        out.start[row + 1] = size


@inline
def _probability(model: Transitions, pair: int, previous: int, state: int) -> Any:
    """p(state | the two before) = own + rest * p(state | previous), as in `refine`."""
    coarser = model.bigram[previous, state]
    if pair == MISSING:
        return coarser
    entry, end, below = np.int64(model.start[pair]), np.int64(model.start[pair + 1]), LANES
    while below == LANES:
        below = count_below(model.value, entry, min(end - entry, LANES), state)
        entry += below
    found = (entry < end) & (model.value[entry] == state)
    return found * model.own[entry] + model.rest[pair] * coarser


@kernel
def _viterbi(
    model: Transitions,
    candidates: Candidates,
    observed: Integers,
    starts: Integers,
    beam: float,
    paths: _Paths,
    states: Integers,
) -> int:
    """Decode the sequences in turn. Gives how many were done when `paths` ran out of room."""
    for sequence in range(len(starts) - 1):
        begin, end = starts[sequence], starts[sequence + 1]
        if not _decode(model, candidates, observed, begin, end, beam, paths, states):
            return sequence
    return len(starts) - 1


@inline
def _decode(
    model: Transitions,
    candidates: Candidates,
    observed: Integers,
    begin: int,
    end: int,
    beam: float,
    paths: _Paths,
    states: Integers,
) -> bool:
    """The paths to the last observation are first:last. Those to one state lie together."""
    ends, pair, back, score = paths
    ends[0], pair[0], score[0], first, last = BEGIN, MISSING, 1.0, 0, 1
    for at in range(begin, end):
        low, high = candidates.start[observed[at]], candidates.start[observed[at] + 1]
        ways = (last - first) * (high - low)
        if last + ways > len(score):
            return False
        made, best = last, 0.0
        for candidate in range(low, high):
            state, top, source = candidates.state[candidate] + _FIRST, -1.0, first
            for path in range(first, last):
                extended = score[path]
                if ways > 1:  # with only one way on, its probability changes nothing
                    extended *= _probability(model, pair[path], ends[path], state)
                if extended > top:
                    top, source = extended, path
                if path + 1 == last or ends[path + 1] != ends[path]:
                    ends[made], back[made] = state, source
                    pair[made] = model.pair[ends[path], state]
                    score[made] = top * candidates.weight[candidate]
                    best, top, made = max(best, score[made]), -1.0, made + 1
        first = last
        for path in range(first, made):
            ends[last], pair[last], back[last] = ends[path], pair[path], back[path]
            score[last] = score[path] / best
            last += score[last] >= beam
    top, source = -1.0, first
    for path in range(first, last):
        ended = score[path] * _probability(model, pair[path], ends[path], END)
        if ended > top:
            top, source = ended, path
    for at in range(end - 1, begin - 1, -1):
        states[at], source = ends[source] - _FIRST, back[source]
    return True

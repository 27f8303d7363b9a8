"""A spilled text as documents that can be dealt, taken and cut, like a Corpus in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Ids, Integers, offsets_of
from enuf.data.text.corpus import Corpus, even_cuts
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN
from enuf.scale.scratch import between
from enuf.scale.spilling import Spilled


@dataclass(frozen=True)
class SpilledCorpus:
    """Document d is the spooled tokens begin[d]:end[d], of which sizes[d] are instances."""

    spilled: Spilled
    renumbered: Ids
    begin: Integers
    end: Integers
    sizes: Integers

    @classmethod
    def of(cls, spilled: Spilled) -> Self:
        scratch, edges = spilled.scratch, spilled.spool.edges
        starts = [scratch.read("documents", part, np.int64) for part in range(len(edges) - 1)]
        whole = np.array([[0], edges[-1:], [spilled.spool.total]])
        corpus = cls(spilled, scratch.read("renumbered", 0, np.uint32), *whole)
        return corpus._cut_at(np.concatenate(starts))

    def take(self, documents: Integers) -> Self:
        begin, end, sizes = self.begin[documents], self.end[documents], self.sizes[documents]
        return replace(self, begin=begin, end=end, sizes=sizes)

    def cut(self, most: int) -> Self:
        """Cuts fall only between sentences."""
        return self._cut_at(even_cuts(self.begin, self.end, most))

    def pieces(self) -> Iterator[Ids]:
        """The tokens, some whole sentences at a time. The documents must be in input order."""
        for part, (first, last) in enumerate(pairwise(self.spilled.spool.edges)):
            here = slice(
                np.searchsorted(self.end, first, "right"), np.searchsorted(self.begin, last)
            )
            bounds = np.stack([self.begin[here], self.end[here]], axis=1).clip(first, last).ravel()
            if len(bounds):
                place = np.array([[part, bounds[0] - first, bounds[-1] - first]])
                inside = np.repeat(np.arange(len(bounds) - 1) % 2 == 0, np.diff(bounds))
                yield self._gather(place, inside)

    def tokens(self) -> Ids:
        """All the tokens of a few documents, in any order."""
        edges = np.array(self.spilled.spool.edges)
        places = [between(edges, *ends) for ends in zip(self.begin, self.end, strict=True)]
        return self._gather(np.concatenate(places), slice(None))

    def thinned(self, step: int, tokenizer: Tokenizer) -> tuple[Corpus, Integers]:
        """One sentence in `step`, chosen by its words so that all its copies are chosen too.

        Also gives the documents that these come from.
        """
        tokens, starts, done = [], [], 0
        for piece in self.pieces():
            first = np.flatnonzero(piece == BEGIN)
            lengths, hashes = np.diff(first, append=len(piece)), np.add.reduceat(piece, first)
            chosen = (hashes.astype(np.uint32) * np.uint32(0x9E3779B1) >> 8) % step == 0
            tokens.append(piece[np.repeat(chosen, lengths)])
            starts.append(np.stack([done + first, lengths])[:, chosen])
            done += len(piece)
        first, lengths = np.concatenate(starts, axis=1)
        owners = np.searchsorted(offsets_of(self.end - self.begin), first, "right") - 1
        documents, firsts = np.unique(owners, return_index=True)
        offsets = offsets_of(lengths)[np.append(firsts, len(lengths))]
        return Corpus(
            np.concatenate(tokens), offsets, self.spilled.vocabulary, tokenizer
        ), documents

    def _gather(self, places: Integers, chosen: Array | slice) -> Ids:
        return self.renumbered.take(
            self.spilled.scratch.gather("tokens", places, np.uint32)[chosen]
        )

    def _cut_at(self, wanted: Integers) -> Self:
        """Also cut at the first sentence from each of these places on."""
        wanted = np.unique(np.concatenate([self.begin, self.end, wanted]))
        bounds, instances, sentences = np.empty_like(wanted), np.empty_like(wanted), 0
        for part, (first, last) in enumerate(pairwise(self.spilled.spool.edges)):
            tokens = self.spilled.scratch.read("tokens", part, np.uint32)
            starts = np.append(first + np.flatnonzero(tokens == BEGIN), last)
            here = slice(np.searchsorted(wanted, first), np.searchsorted(wanted, last, "right"))
            before = np.searchsorted(starts, wanted[here])
            bounds[here], instances[here] = starts[before], starts[before] - before - sentences
            sentences += len(starts) - 1
        owner = np.searchsorted(self.begin, bounds[:-1], "right") - 1
        real = (bounds[:-1] < self.end[owner]) & (np.diff(bounds) > 0)
        begin, end, sizes = bounds[:-1][real], bounds[1:][real], np.diff(instances)[real]
        return replace(self, begin=begin, end=end, sizes=sizes)

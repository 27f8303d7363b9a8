"""The input as word ids in a scratch folder, and how it is cut into runs that are counted alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from enuf.base.arrays import Ids, Integers
from enuf.counting.counts import Level
from enuf.counting.ngrams.from_counts import Lines, levels_of
from enuf.data.text.sentences import Sentences
from enuf.data.text.vocabulary import BEGIN, END, MARKS
from enuf.scale.budget import counting_bytes
from enuf.scale.fragments import count_fragment
from enuf.scale.scratch import Scratch, between

_PART_TOKENS = 1 << 20


@dataclass
class Spool:
    """Sentences in the array `tokens`, where `documents` begin. `renumbered` maps their ids."""

    arrays: ClassVar = ("tokens", "documents", "lengths", "counts", "renumbered")

    order: int
    words: int = 0
    """In the model's vocabulary."""
    room: int = 0
    """The bytes that a task may use."""
    edges: list[int] = field(default_factory=lambda: [0])
    """Of the parts of `tokens`."""
    longest: int = 0
    """The tokens of the longest sentence."""
    total: int = 0
    """The sum of the counts given: for text, its instances."""
    documents: int | None = None

    def write(self, scratch: Scratch, batches: Iterable[Sentences]) -> Iterator[Ids]:
        """Spool the text. Gives each batch's tokens on the way."""
        waiting: list[tuple[Ids, Integers]] = []
        self.documents, last, read = 0, -1, 0

        def flush() -> None:
            tokens, documents = map(np.concatenate, zip(*waiting, strict=True))
            scratch.write("documents", len(self.edges) - 1, documents)
            self.add(scratch, tokens)
            waiting.clear()

        for batch in batches:
            documents = read + batch.starts[:-1][np.diff(batch.documents, prepend=last) > 0]
            waiting.append((batch.tokens, documents))
            read, last = read + len(batch.tokens), batch.documents.max(initial=last)
            self.total += len(batch.tokens) - len(batch.lines)
            self.longest = int(np.diff(batch.starts).max(initial=self.longest))
            self.documents += len(documents)
            yield batch.tokens
            if read - self.edges[-1] >= _PART_TOKENS:
                flush()
        if waiting:
            flush()

    def add(self, scratch: Scratch, tokens: Ids) -> None:
        scratch.write("tokens", len(self.edges) - 1, tokens)
        self.edges.append(self.edges[-1] + len(tokens))

    @property
    def runs(self) -> int:
        return -(-self.edges[-1] // (self.room // counting_bytes(self.order) + 1))

    def count(self, scratch: Scratch, run: int) -> tuple[list[Level], Ids]:
        """The levels of one run, and the words that their ids mean."""
        first, last = (self._cut(scratch, edge) for edge in (run, run + 1))
        history = 0
        if first < last and self._tokens(scratch, first, first + 1)[0] != BEGIN:
            history = min(first, self.order - 1)
        tokens, words = self._compact(scratch, run, self._tokens(scratch, first - history, last))
        return count_fragment(tokens, history, len(words), self.order), words

    def _cut(self, scratch: Scratch, run: int) -> int:
        """Where a run begins: at a sentence, if one is near."""
        at, near = self.edges[-1] * run // self.runs, self.edges[-1] // (16 * self.runs)
        return at + int(np.argmax(np.append(self._tokens(scratch, at, at + near), END) == BEGIN))

    def _tokens(self, scratch: Scratch, first: int, last: int) -> Ids:
        return scratch.gather("tokens", between(np.array(self.edges), first, last), np.uint32)

    def _compact(self, scratch: Scratch, run: int, ids: Ids) -> tuple[Ids, Ids]:
        """Number a run's own words from 0, in the model's order. Gives the ids and the words."""
        renumbered = scratch.read("renumbered", 0, np.uint32)
        used = np.zeros(len(renumbered), bool)
        used[ids] = True
        kept = np.zeros(self.words, bool)
        # Every word is a unigram, seen or not, so each run also brings a share of them all.
        kept[renumbered[used]] = kept[: len(MARKS)] = kept[run :: self.runs] = True
        own_ids = (np.cumsum(kept, dtype=np.uint32) - np.uint32(1))[renumbered]
        return own_ids.take(ids), np.flatnonzero(kept).astype(np.uint32)


class ListedSpool(Spool):
    """The lines of count files, in `tokens`, `lengths` and `counts`. A run is some whole parts."""

    def write_lines(self, scratch: Scratch, batches: Iterable[Lines]) -> Iterator[Lines]:
        for lines in batches:
            if len(lines.ids):
                scratch.write("lengths", len(self.edges) - 1, lines.lengths.astype(np.uint8))
                scratch.write("counts", len(self.edges) - 1, lines.counts)
                self.add(scratch, lines.ids)
                self.total += int(lines.counts.sum(dtype=float))
                self.longest = max(self.longest, len(lines.ids) + len(lines.lengths))
                yield lines

    @property
    def runs(self) -> int:
        parts = max(self.room // (2 * counting_bytes(self.order) * self.longest), 1)
        return -(-(len(self.edges) - 1) // parts)

    def count(self, scratch: Scratch, run: int) -> tuple[list[Level], Ids]:
        parts = np.array_split(np.arange(len(self.edges) - 1), self.runs)[run].tolist()
        ids, lengths, counts = (
            np.concatenate([scratch.read(name, part, kind) for part in parts])
            for name, kind in (("tokens", np.uint32), ("lengths", np.uint8), ("counts", np.int64))
        )
        ids, words = self._compact(scratch, run, ids)
        lines = Lines(ids, lengths.astype(np.int64), counts)
        return levels_of(lines, len(words), self.order), words

"""One job on some input: whether it fits in memory, and if not, the life of its scratch folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.base.files import (
    COMPRESSIONS,
    STANDARD_STREAM,
    PathName,
    find_files,
    format_suffix,
)
from enuf.base.work import parallel_map, thread_count, working
from enuf.counting.ngrams import MAX_TOKENS, NgramInstances, count_ngrams
from enuf.data.sources import Input, describe
from enuf.data.spans import PADDING
from enuf.data.vocabulary import END, Vocabulary
from enuf.models.count_files import read_count_lines
from enuf.models.model import read_words
from enuf.models.training import Recipe
from enuf.scale.memory import MB, Budget, spell
from enuf.scale.resuming import identity, owning, scratch_for
from enuf.scale.scratch import Scratch
from enuf.scale.spool import ListedSpool, Spool, counting_bytes
from enuf.scale.text import Text, common_words
from enuf.scale.workers import Workers, hire

_WORD_BYTES = 200  # at the peak, while the vocabulary is renumbered
_SMALL = 64 * MB  # a job of this size is not worth asking how much memory there is
_PLAIN = ("", ".txt", ".text", ".tok")
_SCRATCH_PER_ROW = 22  # bytes at the peak, for each n-gram of each run
_SAMPLE_TOKENS = 1 << 19
_USEFUL_ROOM = 256 * MB  # larger tasks are no faster, until there are hundreds of them
_MANY_RUNS = 256


@dataclass(frozen=True)
class Resources:
    """What a job may use. These are the options of the same names."""

    memory: int | str | None = None
    scheduler: Any = None
    scratch: PathName | None = None
    resumable: bool = False


@dataclass(frozen=True)
class Spilled:
    """An input that waits in a scratch folder."""

    workers: Workers
    scratch: Scratch
    spool: Spool
    vocabulary: Vocabulary
    notices: tuple[str, ...]


class Job:
    """Ask `fits`. Then work in memory with `recipe`, or in parts inside `spilled`."""

    def __init__(
        self,
        inputs: Sequence[Input],
        recipe: Recipe,
        resources: Resources,
        output: PathName | None = None,
        *,
        listed: bool = False,
        settings: object = None,
    ) -> None:
        """`listed` inputs are count files. Only a job with equal `settings` resumes this one."""
        self.inputs, self.resources, self.listed, self.output = inputs, resources, listed, output
        self._budget = None if resources.memory is None else Budget.of(resources.memory)
        fixed = recipe.vocabulary() if recipe.classes is None else None
        self.text, self.recipe = Text(inputs, recipe.reading, fixed), recipe
        if recipe.classes is None:
            self.recipe = _Held(**vars(recipe), text=self.text)
        self.scratch, self._settings = scratch_for(output, resources.scratch), settings

    @property
    def budget(self) -> Budget:
        self._budget = self._budget or Budget.of(None)
        return self._budget

    @property
    def notices(self) -> tuple[str, ...]:
        return self._budget.notices if self._budget else ()

    @property
    def threads(self) -> int:
        return self._budget.threads(thread_count()) if self._budget else thread_count()

    def fits(self, weight: float = 1.0, obstacle: str | None = None) -> bool:
        """Whether to work in memory, on a job that takes `weight` times what counting does.

        An `obstacle` says why the job cannot run in parts. It is then refused if it must.
        """
        if obstacle and self.resources.scheduler is not None:
            raise UsageError(f"{obstacle}, so it cannot use a scheduler")
        if self.resources.scheduler is not None or (not obstacle and self._was_begun()):
            return False
        if obstacle and self.resources.memory is None:
            weight /= 3  # only the worst text needs the whole estimate, so try

        def has_room(tokens: float, words: int) -> bool:
            need = tokens * counting_bytes(self.recipe.order) * weight + words * _WORD_BYTES
            small = self.resources.memory is None and need < _SMALL
            return small or (need < self.budget.spare and tokens <= MAX_TOKENS)

        if self.listed or self.recipe.classes is not None:  # their readers take the files afresh
            size = self._stored_bytes()
            fits = bool(obstacle) if size is None else has_room(size / 3, 0)
        else:
            with working(self.threads):
                fits = self.text.fits(has_room)
        if obstacle and not fits:
            raise UsageError(
                f"{obstacle}, and {describe(self.inputs)} may not fit "
                f"in {spell(self.budget.total)} of memory"
            )
        return fits

    @contextmanager
    def spilled(self) -> Iterator[Spilled]:
        """Spool the input, or find it spooled. The scratch folder goes when the block ends."""
        try:
            with (
                working(self.budget.threads(thread_count())),
                owning(self.scratch, resumable=self.resources.resumable),
                hire(self.resources.scheduler) as workers,
            ):
                yield self._resumed(workers) or self._spooled(workers)
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = str(error.strerror or error).lower()
            raise DataError(f"{self.scratch.parent}: cannot use scratch files: {cause}") from None

    @cached_property
    def _files(self) -> list[Path]:
        paths = [given for given in self.inputs if isinstance(given, str | os.PathLike)]
        return [file for path in paths for file in find_files(path)]

    def _stored_bytes(self) -> int | None:
        """About how long the input is when unpacked. None if that cannot be known."""
        if not self._files or not all(file.is_file() for file in self._files):
            return None
        return sum(f.stat().st_size * (1 + 5 * (f.suffix in COMPRESSIONS)) for f in self._files)

    def _was_begun(self) -> bool:
        return self.scratch.has("owner") or self.scratch.has("spooled")

    @cached_property
    def _identity(self) -> str:
        named = all(isinstance(given, str | os.PathLike) for given in self.inputs)
        words = self.text.fixed and self.text.fixed.spans.text[:-PADDING].tobytes()
        settings = replace(self.recipe, vocab=None), words, self.listed, self._settings
        return identity(self._files if named else [Path(STANDARD_STREAM)], settings)

    def _spooled(self, workers: Workers) -> Spilled:
        scratch, recipe, text, made_from = self.scratch, self.recipe, self.text, self._identity
        scratch.discard("spooled")  # first, so that what is left is never resumed
        scratch.discard(*{file.partition(".")[0] for file in scratch.files()} - {"owner"})
        if self.resources.scheduler is not None:
            workers.check(scratch)
        spool, read, seen = self._spool_lines() if self.listed else self._spool_text()
        vocabulary = read.scattered()[0] if text.fixed is None else text.fixed
        if len(seen):
            in_order = seen[read.ids(vocabulary.spans)]
            vocabulary = common_words(vocabulary, in_order, recipe.min_count, recipe.max_vocab)
        scratch.write("renumbered", 0, vocabulary.ids(read.spans))
        text.vocabulary, spool.words = vocabulary, len(vocabulary)
        spool.room = self.room(workers, spool)
        spelling, _, ends = vocabulary.spans
        scratch.write("spelling", 0, spelling[:-PADDING])
        scratch.write("ends", 0, ends)
        facts = orjson.dumps([made_from, asdict(spool), text.notices])
        scratch.write("spooled", 0, np.frombuffer(facts, np.uint8))
        return Spilled(workers, scratch, spool, vocabulary, (*self.notices, *text.notices))

    def _spool_text(self) -> tuple[Spool, Vocabulary, Integers]:
        """Also gives the words read and, if rare ones are to go, how often each was seen."""
        text, spool, seen = self.text, Spool(self.recipe.order), np.zeros(0, np.int64)
        per_token, least_tokens = self._estimate()
        self.scratch.check_room(per_token * least_tokens)
        for tokens in spool.write(self.scratch, text):
            self._check(len(text.vocabulary) * _WORD_BYTES, "so many distinct words")
            longest = f"a sentence of {spool.longest:,} tokens"
            self._check(spool.longest * counting_bytes(spool.order), longest)
            if self.recipe.min_count > 1 or self.recipe.max_vocab is not None:
                if len(seen) < len(text.vocabulary):
                    seen = np.pad(seen, (0, len(text.vocabulary)))
                np.add.at(seen, tokens, 1)
        self.scratch.check_room((per_token - 4) * spool.edges[-1])
        return spool, text.vocabulary, seen

    def _spool_lines(self) -> tuple[Spool, Vocabulary, Integers]:
        spool, read, reached = ListedSpool(self.recipe.order), Vocabulary.of(), (0, False)
        self.scratch.check_room(self._stored_bytes() or 0)
        batches = read_count_lines(self.inputs, self.recipe.reading, read, spool.order)
        for ids, lengths, _ in spool.write_lines(self.scratch, batches):
            self._check(len(read) * _WORD_BYTES, "so many distinct words")
            last_words = ids[offsets_of(lengths)[1:][lengths == lengths.max()] - 1]
            reached = max(reached, (int(lengths.max()), bool(np.any(last_words != END))))
        if not spool.total:
            raise DataError(f"{describe(self.inputs)}: no data: there are no counts to read")
        if reached[0] < spool.order and reached[1]:
            raise DataError(f"{describe(self.inputs)}: the counts only go up to order {reached[0]}")
        return spool, read, np.zeros(0, np.int64)

    def _resumed(self, workers: Workers) -> Spilled | None:
        scratch = self.scratch
        if not scratch.has("spooled") or not all(parallel_map(scratch.is_sound, scratch.files())):
            return None
        made_from, facts, notices = orjson.loads(scratch.read("spooled", 0, np.uint8).data)
        if made_from != self._identity:
            return None
        spool = (ListedSpool if self.listed else Spool)(**facts)
        if spool.room > 1.1 * self.room(workers, spool):
            return None  # it was cut for more memory than there is now
        words = read_words(scratch.read("spelling", 0, np.uint8), scratch.read("ends", 0, np.int64))
        said = (*self.notices, *notices, "resumed an interrupted build")
        return Spilled(workers, scratch, spool, words, said)

    def room(self, workers: Workers, spool: Spool) -> int:
        """The bytes that one task may use."""
        spare = max(self.budget.spare - spool.words * _WORD_BYTES // 2, self.budget.spare // 2)
        room = workers.room(spare)
        room = max(room - 32 * spool.words, room // 2)  # a bin can be as long as the vocabulary
        whole = spool.edges[-1] * counting_bytes(spool.order)
        return min(room, max(_USEFUL_ROOM, whole // _MANY_RUNS), max(whole // workers.slots, MB))

    def _check(self, need: int, what: str) -> None:
        """Refuse what cannot be cut into parts."""
        if need > max(self.budget.spare, _SMALL):
            total = spell(self.budget.total)
            raise DataError(f"{describe(self.inputs)}: {what} will not fit in {total} of memory")

    def _estimate(self) -> tuple[float, float]:
        """From the start of the text: scratch bytes a token, and the tokens there are at least."""
        text, sample = self.text, self.text.sample(_SAMPLE_TOKENS)
        levels = count_ngrams(sample, len(text.vocabulary), self.recipe.order)
        rows = sum(level.entries for level in levels[1:]) / len(sample)
        _, begin, end = text.vocabulary.spans
        length = np.mean((end - begin + (text.reading.tokenizer.tokenize != "chars"))[sample])
        # A record holds more than its text, and a folder may hold more than text.
        files = [file for file in self._files if file.is_file() and text.reading.format != "jsonl"]
        size = sum(file.stat().st_size for file in files if format_suffix(file) in _PLAIN)
        return 4 + _SCRATCH_PER_ROW * rows, float(size / length)


@dataclass(frozen=True)
class _Held(Recipe):
    """A recipe whose text has been read already."""

    text: Any = field(default=None, repr=False)

    def vocabulary(self) -> Vocabulary | None:
        return self.text.fixed  # type: ignore[no-any-return]

    def read(self, inputs: Sequence[Input]) -> NgramInstances:
        corpus = self.text.corpus().without_rare_words(self.min_count, self.max_vocab)
        return NgramInstances(corpus, self.order, self.vocab_size)

"""Reading an input into a scratch folder, with the checks that it can be built there."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError
from enuf.base.files import format_suffix
from enuf.counting.ngrams.count import count_ngrams
from enuf.data.formats import FORMATS
from enuf.data.inputs import describe
from enuf.data.text.corpus import common_words
from enuf.data.text.vocabulary import END, Vocabulary
from enuf.models.formats.count_files import read_count_lines
from enuf.scale.budget import MB, SMALL, WORD_BYTES, Budget, counting_bytes, spell
from enuf.scale.buffered_text import Held, Text
from enuf.scale.scratch import Scratch
from enuf.scale.spool import ListedSpool, Spool
from enuf.scale.workers import Workers

_SCRATCH_PER_ROW = 24  # bytes at the peak, for each n-gram of each run
_SENTENCE_BYTES = 12  # for each token of a sentence, which is read whole
_SAMPLE_TOKENS = 1 << 19
_MOST_ROOM = 8192 * MB  # so that a task is short, and 32 bits index its rows


@dataclass(frozen=True)
class Spilled:
    """An input that waits in a scratch folder, and who will work on it."""

    workers: Workers
    scratch: Scratch
    spool: Spool
    vocabulary: Vocabulary
    notices: tuple[str, ...]

    def noting(self, *notices: str) -> Self:
        return replace(self, notices=(*notices, *self.notices))


def spill(
    recipe: Held, workers: Workers, scratch: Scratch, budget: Budget, *, listed: bool
) -> Spilled:
    text = recipe.text
    spool, read, seen = (_spool_lines if listed else _spool_text)(recipe, scratch, budget)
    vocabulary = read.scattered()[0] if text.fixed is None else text.fixed
    if len(seen):
        in_order = seen[read.ids(vocabulary.spans)]
        vocabulary = common_words(vocabulary, in_order, recipe.min_count, recipe.max_vocab)
    scratch.write("renumbered", 0, vocabulary.ids(read.spans))
    text.vocabulary, spool.words = vocabulary, len(vocabulary)
    del read, seen
    spool.room = task_room(spool, workers, budget)
    return Spilled(workers, scratch, spool, vocabulary, tuple(text.notices))


def task_room(spool: Spool, workers: Workers, budget: Budget) -> int:
    """The bytes that one task may use."""
    room = workers.room(budget.left())
    room = max(room - 32 * spool.words, room // 2)  # one bin can be as long as the vocabulary
    whole = spool.edges[-1] * counting_bytes(spool.order)
    return min(room, _MOST_ROOM, max(whole // workers.slots, MB))


def _spool_text(
    recipe: Held, scratch: Scratch, budget: Budget
) -> tuple[Spool, Vocabulary, Integers]:
    """Also gives the words read and, if rare ones are to go, how often each was seen."""
    text, spool, seen = recipe.text, Spool(recipe.order), np.zeros(0, np.int64)
    per_token, least_tokens = _estimate(text, recipe.order)
    scratch.check_room((4 + per_token) * least_tokens)
    for tokens in spool.write(scratch, text):
        _check(text, budget, len(text.vocabulary) * WORD_BYTES, "so many distinct words")
        need = spool.longest * _SENTENCE_BYTES
        _check(text, budget, need, f"a sentence of {spool.longest:,} tokens")
        if recipe.min_count > 1 or recipe.max_vocab is not None:
            if len(seen) < len(text.vocabulary):
                seen = np.pad(seen, (0, len(text.vocabulary)))
            np.add.at(seen, tokens, 1)
    scratch.check_room(per_token * spool.edges[-1])
    return spool, text.vocabulary, seen


def _spool_lines(
    recipe: Held, scratch: Scratch, budget: Budget
) -> tuple[Spool, Vocabulary, Integers]:
    text, spool = recipe.text, ListedSpool(recipe.order)
    read = recipe.reading.tokenizer.vocabulary()
    scratch.check_room(3 * (text.stored_bytes() or 0))
    longest = 0, False  # and whether any n-gram of that length could have gone on
    batches = read_count_lines(text.inputs, recipe.reading, read, recipe.order)
    for ids, lengths, _ in spool.write_lines(scratch, batches):
        _check(text, budget, len(read) * WORD_BYTES, "so many distinct words")
        last_words = ids[offsets_of(lengths)[1:][lengths == lengths.max()] - 1]
        longest = max(longest, (int(lengths.max()), bool(np.any(last_words != END))))
    if not spool.total:
        raise DataError(f"{describe(text.inputs)}: no data: there are no counts to read")
    if longest[0] < spool.order and longest[1]:
        raise DataError(f"{describe(text.inputs)}: the counts only go up to order {longest[0]}")
    return spool, read, np.zeros(0, np.int64)


def _check(text: Text, budget: Budget, need: int, what: str) -> None:
    """Refuse what cannot be cut into parts."""
    if need > max(budget.spare, SMALL):
        total = spell(budget.total)
        raise DataError(f"{describe(text.inputs)}: {what} will not fit in {total} of memory")


def _estimate(text: Text, order: int) -> tuple[float, float]:
    """From the start of the text: scratch bytes a token, and how many tokens there are at least."""
    sample = text.sample(_SAMPLE_TOKENS)
    rows = sum(level.entries for level in count_ngrams(sample, len(text.vocabulary), order)[1:])
    _, begin, end = text.vocabulary.spans
    length = np.mean((end - begin + (text.reading.tokenizer.tokenize != "chars"))[sample])
    # A record holds more than its text, and a folder may hold more than text.
    files = [file for file in text.files if file.is_file() and text.reading.format != "jsonl"]
    size = sum(file.stat().st_size for file in files if _is_plain_text(file))
    return _SCRATCH_PER_ROW * rows / len(sample), float(size / length)


def _is_plain_text(file: Path) -> bool:
    return format_suffix(file) in ("", *FORMATS["text"].suffixes)

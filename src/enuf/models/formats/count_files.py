"""N-gram counts in SRILM's text form: on each line the words, then their count."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from enuf.base.arrays import Array, Bytes, Integers, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.base.files import display_name, files_of, open_input
from enuf.base.kernel import kernel
from enuf.base.work import report
from enuf.counting.counts import Level
from enuf.counting.ngrams.from_counts import Lines, completed, levels_of
from enuf.data.decoding import read_whole_lines
from enuf.data.formats import HEAD_BYTES, format_of, looks_like_counts
from enuf.data.inputs import Input, Reading, describe
from enuf.data.text.characters import find_tokens
from enuf.data.text.corpus import common_words
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import BEGIN, END, UNKNOWN, Vocabulary
from enuf.models.formats.arpa_words import unescaped

FORMAT = "counts"
_LINE_END, _ZERO = b"\n0"
_MAX_DIGITS = 15  # so that sums stay exact in floating point


def holds_counts(inputs: Sequence[Input], format: str | None) -> bool:
    """Whether the inputs are count files, by the format, their extension, or how they start."""
    if format is not None:
        return format == FORMAT
    found = {_are_counts(files_of(given)) for given in inputs}
    if len(found) > 1:
        raise UsageError("give either count files or text, not both")
    return True in found


def _are_counts(files: list[Path]) -> bool:
    named = [format_of(file).name == FORMAT for file in files]
    return bool(files) and (all(named) or (not any(named) and _starts_like_counts(files[0])))


def _starts_like_counts(path: Path) -> bool:
    """Count files have no usual extension, and would train a model of nonsense as text."""
    if not path.is_file():  # a pipe can be read only once
        return False
    with open_input(path) as file:
        return looks_like_counts(file.read(HEAD_BYTES))


def read_levels(
    inputs: Sequence[Input],
    reading: Reading,
    order: int,
    vocabulary: Vocabulary | None = None,
    min_count: int = 1,
    max_vocab: int | None = None,
) -> tuple[list[Level], Vocabulary]:
    """The levels of count files, as counting their text would give them."""
    found = reading.tokenizer.vocabulary()
    batches = list(read_count_lines(inputs, reading, found, order))
    if not any(np.any(batch.ids != BEGIN) for batch in batches):
        raise DataError(
            f"{describe(inputs)}: no data: there are no counts of up to {order} words to read"
        )
    lines = Lines(*map(np.concatenate, zip(*batches, strict=True)))
    del batches

    def levels_in(words: Vocabulary) -> list[Level]:
        renamed = lines._replace(ids=words.ids(found.spans)[lines.ids])
        return completed(levels_of(renamed, len(words), order))

    longest = int(lines.lengths.max())
    last_words = lines.ids[offsets_of(lines.lengths)[1:][lines.lengths == longest] - 1]
    if longest < order and np.any(last_words != END):
        raise DataError(
            f"{describe(inputs)}: the counts only go up to order {longest}; use --order {longest}"
        )
    vocabulary = found.scattered()[0] if vocabulary is None else vocabulary
    levels = levels_in(vocabulary)
    if min_count == 1 and max_vocab is None:
        return levels, vocabulary
    common = common_words(vocabulary, levels[0].count.astype(np.int64), min_count, max_vocab)
    return levels_in(common), common


def read_count_lines(
    inputs: Sequence[Input], reading: Reading, vocabulary: Vocabulary, order: int
) -> Iterator[Lines]:
    """Stream the n-grams of up to `order` words. New words are added to the vocabulary."""
    written, ids_of = Vocabulary(), np.empty(0, np.uint32)
    for words, lengths, counts in _parsed(inputs, reading.encoding, order):
        places = written.add(words)
        if len(written) > len(ids_of):
            new = Vocabulary(written.spans.take(slice(len(ids_of), None)))
            spans = unescaped(new.spans)
            if reading.tokenizer.lower:
                spans = Spans.of(word.lower().encode() for word in Vocabulary(spans))
            ids_of = np.append(ids_of, vocabulary.add(spans))
        ids, edges = ids_of[places], offsets_of(lengths)
        begins, ends = ids == BEGIN, ids == END
        begins[edges[:-1]] = ends[edges[1:] - 1] = False
        ids[begins | ends] = UNKNOWN  # as for marks inside a sentence of text
        yield Lines(ids, lengths, counts)


def _parsed(
    inputs: Sequence[Input], encoding: str, order: int
) -> Iterator[tuple[Spans, Integers, Integers]]:
    for given in inputs:
        if not (files := files_of(given)):
            raise UsageError(f"counts are read from files, not from {type(given).__name__}")
        for path in files:
            line = 1
            for block in read_whole_lines(path, encoding):
                report("reading")
                text, begin, end = find_tokens(f"{block}\n".encode(), "whitespace")
                rows = np.empty((2, len(begin) // 3 + 1), np.int64)
                found, lines, fine = _parse(text, begin, end, order, rows)
                line += lines
                if not fine:
                    raise DataError(
                        f"{display_name(path)}, line {line:,}: expected an n-gram's words and "
                        f"then its count, a whole number of up to {_MAX_DIGITS} digits"
                    )
                lengths, counts = rows[:, :found].copy()
                words = int(lengths.sum())
                yield Spans(text, begin[:words], end[:words]), lengths, counts


@kernel
def _parse(
    text: Bytes, begin: Integers, end: Integers, order: int, rows: Array
) -> tuple[int, int, bool]:
    """Put each line's length and count in `rows`, and move its words' places to the front.

    The last field is a line end. Gives the n-grams and lines read, and whether all was well.
    """
    found = lines = field = words = 0
    while field < len(begin):
        first = field
        while text[begin[field]] != _LINE_END:
            field += 1
        if field > first:
            length, count = field - first - 1, 0
            digits = text[begin[field - 1] : end[field - 1]]
            if not length or len(digits) > _MAX_DIGITS:
                return found, lines, False
            for digit in digits:
                if not _ZERO <= digit <= _ZERO + 9:
                    return found, lines, False
                count = 10 * count + digit - _ZERO
            if count and length <= order:
                rows[0, found], rows[1, found] = length, count
                for k in range(length):
                    begin[words + k], end[words + k] = begin[first + k], end[first + k]
                found, words = found + 1, words + length
        field, lines = field + 1, lines + 1
    return found, lines, True

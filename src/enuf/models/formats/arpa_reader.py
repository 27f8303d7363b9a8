"""ARPA text, as tools really write it, to a Trie. Threads parse blocks of lines.

Memory follows the lines that were read: the header's counts are only compared with them.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Ids, offset_type
from enuf.base.errors import DataError
from enuf.base.files import PathName, display_name
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map, report
from enuf.counting.ngrams.count import MAX_ORDER
from enuf.data.decoding import MAX_TOKEN, check_encoding, read_whole_units
from enuf.data.text.spans import Spans
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, CAPITAL_UNKNOWN, END, MARKS, UNKNOWN, Vocabulary
from enuf.models.formats.arpa_parser import LineError, parse_lines
from enuf.models.formats.arpa_tokenizer import named_tokenizer
from enuf.models.formats.arpa_words import unescaped
from enuf.models.trie.assembly import (
    Order,
    add_ngrams,
    assemble,
    find_ngrams,
    ngram_of,
    sorted_order,
)
from enuf.models.trie.trie import Trie

MISSING_UNKNOWN = -100.0
"""The log10 probability of an unknown word where the file has no <unk>, as in KenLM."""

_DATA, _END = "\\data\\", "\\end\\"
_HEADING = re.compile(r"^[ \t]*(\\(?:data\\|end\\|[0-9]{1,9}-grams:))[ \t]*$", re.MULTILINE)
_HEADING_ENDS = re.compile(r"\\(?:data\\|end\\|[0-9]+-grams:)")
_COUNT = re.compile(r"ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})")
_IRSTLM = re.compile(r"\s*([iq]ARPA)\b")
_BYTES = "latin-1"
_MAX_PREAMBLE = 1 << 22


class Arpa(NamedTuple):
    trie: Trie
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    notices: tuple[str, ...]


def read_arpa(path: PathName, encoding: str = "utf-8", *, keep_begin: bool = False) -> Arpa:
    """<s> is never predicted, so its probability is read as zero unless `keep_begin`."""
    reader = _Reader(keep_begin)
    try:
        return reader.read(_pieces(path, encoding), display_name(path))
    except LineError as error:
        before, cause = error.args
        raise DataError(f"{display_name(path)}, line {reader.line + before:,}: {cause}") from None


def _blocks(path: PathName, encoding: str) -> Iterator[str]:
    """Whole lines, with a character for each byte of their UTF-8.

    Decoding would take a tenth of the time, and only the unigrams need it: any other word must
    be one of them.
    """
    check_encoding(encoding)
    plain = codecs.lookup(encoding).name == "utf-8"
    blocks = read_whole_units(
        path, _BYTES if plain else encoding, lambda text: text.rfind("\n") + 1, "line", MAX_TOKEN
    )
    for number, text in enumerate(blocks):
        text = text if plain else text.encode().decode(_BYTES)
        yield text if number else text.removeprefix(codecs.BOM_UTF8.decode(_BYTES))


def _pieces(path: PathName, encoding: str) -> Iterator[tuple[tuple[int, str], str]]:
    """Blocks of whole lines, each with the number and heading of its section."""
    section = 0, ""
    for text in _blocks(path, encoding):
        at = 0
        if "\\" in text and _HEADING_ENDS.search(text):  # each test is far slower than the last
            for heading in _HEADING.finditer(text):
                if section[0] or heading[1] == _DATA:
                    yield section, text[at : heading.start()]
                    # The CMU toolkit quotes the headings in its preamble, but not \data\ alone.
                    section, at = (section[0] + 1, heading[1]), heading.end()
        yield section, text[at:]


class _Reader:
    def __init__(self, keep_begin: bool) -> None:
        self.keep_begin = keep_begin
        self.line = 1
        """The first line of the block in hand."""
        self.counts: list[int] = []
        self.orders: list[Order] = []
        self.notices: list[str] = []

    def read(self, pieces: Iterable[tuple[tuple[int, str], str]], name: str) -> Arpa:
        preamble = ""
        for (number, heading), group in groupby(pieces, itemgetter(0)):
            blocks, n = map(itemgetter(1), group), len(self.orders) + 1
            if number == 0:
                preamble = self._read_preamble(blocks)
            elif number == 1:
                self._read_counts(blocks)
            elif heading == _END and not any(self.counts[n - 1 :]):
                if (after := "".join(blocks)).strip():
                    self.notices.append(f"the text after {_END} was ignored")
                notices = tuple(f"{name}: {notice}" for notice in self.notices)
                return Arpa(
                    self._trie(), self.vocabulary, named_tokenizer(preamble, after), notices
                )
            elif heading != (expected := f"\\{n}-grams:" if n <= len(self.counts) else _END):
                raise LineError(0, f"expected {expected} but found {heading}")
            elif n == 1:
                self._read_unigrams(blocks)
            else:
                self._read_ngrams(blocks, n)
        if not self.counts:
            raise DataError(f"{name}: not a model: neither .enuf, nor ARPA with a {_DATA} line")
        raise LineError(0, f"the file is cut short: there is no {_END}")

    def _read_preamble(self, blocks: Iterable[str]) -> str:
        preamble = ""
        for text in blocks:
            preamble += text
            if len(preamble) > _MAX_PREAMBLE:
                raise LineError(0, f"not a model: no {_DATA} line in the first 4 MB")
        if kind := _IRSTLM.match(preamble):
            raise LineError(
                preamble.count("\n", 0, kind.end()),
                f"{kind[1]} is IRSTLM's own format, not a back-off model; "
                "convert it with compile-lm --text=yes",
            )
        self.line += preamble.count("\n")
        return preamble

    def _read_counts(self, blocks: Iterable[str]) -> None:
        for text in blocks:
            for line in re.finditer(r"\S.*", text):
                found, n = _COUNT.fullmatch(line[0].rstrip()), len(self.counts) + 1
                if not found or int(found[1]) != n or n > MAX_ORDER:
                    cause = f"expected ngram {n}=COUNT, or \\1-grams:"
                    cause = cause if n <= MAX_ORDER else f"the order is above {MAX_ORDER}"
                    raise LineError(text.count("\n", 0, line.start()), cause)
                self.counts.append(int(found[2]))
            self.line += text.count("\n")
        if not self.counts or not self.counts[0]:
            raise LineError(0, "the header counts no unigrams")

    def _parsed(
        self, task: Callable[[str], tuple[Any, ...]], blocks: Iterable[str], n: int
    ) -> Iterator[tuple[Any, ...]]:
        """Each block's results, which start with its line ends and its log10 probabilities."""
        size, expected = 0, self.counts[n - 1]
        for line_ends, *results in parallel_map(task, blocks):
            yield tuple(results)
            self.line, size = self.line + line_ends, size + len(results[0])
            report("reading the model", (sum(self.counts[: n - 1]) + size) / sum(self.counts))
        if size != expected:
            cause = f"the header counts {expected:,} {n}-grams, but they end here after {size:,}"
            raise LineError(0, cause + "; is the file cut short?" * (size < expected))

    def _read_unigrams(self, blocks: Iterable[str]) -> None:
        def task(text: str) -> tuple[Any, ...]:
            try:
                (data := text.encode(_BYTES)).decode()
            except UnicodeDecodeError as error:
                cause = "not utf-8 text; name its encoding to enuf convert, with --encoding"
                raise LineError(text.count("\n", 0, error.start), cause) from None
            lines = parse_lines(data, 1)
            return lines.line_ends, lines.log10, lines

        # Id 0, which a look-up gives for an absent word, is a spelling that no word can have.
        self.written = written = Vocabulary(Spans.of([b" "]))
        numbers = []
        for log10, lines in self._parsed(task, blocks, 1):
            before, ids = len(written), written.add(lines.words)
            first = ids > np.maximum.accumulate(np.append(before - 1, ids))[:-1]
            for repeated in np.flatnonzero(~first):
                if (word := written[int(ids[repeated])]) not in MARKS:
                    raise lines.error(repeated, "is listed twice")
                # Recipes for pyctcdecode add a line for </s>, whether or not there is one.
                self.notices.append(f"{word} is listed twice, and the first counts, as in KenLM")
            numbers.append(np.stack([log10, lines.backoff])[:, first])
        listed = len(written)
        capitals = MARKS[UNKNOWN] not in written and CAPITAL_UNKNOWN in written
        spellings = np.arange(1, listed)
        if capitals:
            spellings[written.index(CAPITAL_UNKNOWN) - 1] = listed
        written.add(Spans.of(map(str.encode, MARKS)))
        vocabulary = Vocabulary.of()
        if capitals:
            vocabulary.unknown = CAPITAL_UNKNOWN
        ids = vocabulary.add(unescaped(written.spans.take(spellings)))
        if np.bincount(ids).max() > 1:
            raise LineError(0, "the unigrams above hold two spellings of one word")
        self.vocabulary, scattered = vocabulary.scattered()
        marks = self.vocabulary.ids(written.spans.take(slice(listed, None)))
        self.id_of_written = np.concatenate([[0], scattered[ids], marks]).astype("u4")
        log10, backoff = np.zeros((2, len(vocabulary)), np.float32)
        log10[scattered[ids]], backoff[scattered[ids]] = np.concatenate(numbers, axis=1)
        if UNKNOWN not in ids:
            log10[UNKNOWN], self.vocabulary.unknown = MISSING_UNKNOWN, ""
            self.notices.append(f"no <unk>, so an unknown word scores {MISSING_UNKNOWN:g}")
        if END not in ids:
            log10[END] = log10[UNKNOWN]
            self.notices.append("no </s>, so the end of a sentence scores as an unknown word")
        self.orders.append(Order.of_unigrams(log10, backoff))

    def _read_ngrams(self, blocks: Iterable[str], n: int) -> None:
        below = self.orders
        narrow = offset_type(len(below[-1].value) + self.counts[n - 1])

        def task(text: str) -> tuple[Any, ...]:
            lines = parse_lines(text.encode(_BYTES), n)
            ids = self.written.ids(lines.words)
            if not ids.all():
                raise lines.error(int(ids.argmin()), "is not among the unigrams")
            words = np.empty((n, len(lines.log10)), np.uint32)
            _in_columns(ids, self.id_of_written, words)
            contexts = find_ngrams(below, words[:-1])
            backoff = lines.backoff[: None if n < len(self.counts) else 0].copy()
            orphans = words[:-1, np.flatnonzero(contexts == MISSING)].T
            columns = lines.log10.copy(), backoff, words[-1].copy(), contexts.astype(narrow)
            return lines.line_ends, *columns, orphans

        columns: Iterator[Array] = parallel_map(
            np.concatenate, zip(*self._parsed(task, blocks, n), strict=True)
        )
        log10, backoff, value, contexts, orphans = columns
        if len(orphans):
            lost = contexts == np.array(MISSING).astype(narrow)
            contexts += np.searchsorted(add_ngrams(below, orphans.T), contexts, "right").astype(
                narrow
            )
            contexts[lost] = find_ngrams(below, orphans.T)
        order = sorted_order(below, contexts, value, log10, backoff)
        below.append(order)
        repeats = np.append(False, order.value[1:] == order.value[:-1])
        repeats[order.start[: np.searchsorted(order.start, order.start[-1])]] = False
        if repeats.any():
            trie = assemble(below)
            ngram = ngram_of(trie, trie.entries(n).start + int(repeats.argmax()))
            spelt = " ".join(self.vocabulary[word] for word in ngram)
            raise LineError(0, f"the {n}-grams above list {spelt[:80]!r} twice")

    def _trie(self) -> Trie:
        for order in () if self.keep_begin else self.orders:
            order.log10[order.value == BEGIN] = -np.inf
        return assemble(self.orders)


@kernel
def _in_columns(ids: Ids, new_ids: Ids, words: Ids) -> None:
    """Renumber n-grams that lie end to end, into words[place in the n-gram, n-gram]."""
    n = len(words)
    for place in range(n):
        for ngram in range(words.shape[1]):
            words[place, ngram] = new_ids[ids[np.uint64(ngram * n + place)]]

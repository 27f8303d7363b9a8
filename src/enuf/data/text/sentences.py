"""Blocks of tokens to whole sentences of word ids, each between its marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Ids, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map
from enuf.data.inputs import Input, Origins, Reading, no_origins
from enuf.data.text.blocks import Block, read_blocks
from enuf.data.text.spans import Spans
from enuf.data.text.tokenizer import BREAKS, DOCUMENT_END, GAP, LINE_END, SENTENCE_END, Tokens
from enuf.data.text.vocabulary import BEGIN, END, UNKNOWN, Vocabulary

# What `_mark` carries from one block to the next.
_OPEN, _HELD_END, _HELD_GAP, _BLANK, _LINE, _DOCUMENT, _STRAYS, _FILLED = range(8)
_NO_GAP = -1


@dataclass(frozen=True)
class Sentences:
    """A batch of whole sentences. A document may go on in the next batch."""

    tokens: Ids
    """<s>, the words and </s> of each sentence, end to end."""
    starts: Integers
    """Sentence i is tokens[starts[i]:starts[i + 1]]."""
    documents: Integers
    """The document of each sentence, numbered from 0 through all the inputs."""
    lines: Integers
    """The line of its document on which each sentence starts, from 1."""
    begun: Origins
    """The documents that began since the last batch, empty ones included."""
    finished: int
    """How many documents have ended so far."""


def read_sentences(
    inputs: Sequence[Input],
    reading: Reading,
    vocabulary: Vocabulary,
    notices: list[str],
    *,
    grow: bool = False,
    empty: bool = False,
) -> Iterator[Sentences]:
    """Stream the inputs. A new word is added to the vocabulary if `grow`, and is <unk> if not.

    If `empty`, a document with no words is one sentence of none. Otherwise it has no sentence.
    """
    tokenizer = reading.tokenizer

    def tokenize(block: Block) -> tuple[Tokens, Origins]:
        if isinstance(block.content, bytes):
            return tokenizer.of_text(block.content), block.begun
        if isinstance(block.content, Tokens):
            return block.content, block.begun
        return tokenizer.of_token_lists(block.content), block.begun

    ids_of = vocabulary.add if grow else vocabulary.ids
    line_ends = tokenizer.line_ends
    state = np.zeros(8, np.int64)
    held: list[Array] = []  # the tokens of a sentence that is still open
    held_rows = np.empty((0, 3), np.int64)
    begun = no_origins()
    for (ids, words), new in parallel_map(tokenize, read_blocks(inputs, reading, notices)):
        begun.extend(new)
        word_ids = np.append(np.zeros(BREAKS, np.uint32), ids_of(words))
        spaced = tokenizer.tokenize == "chars" and bool(
            state[_HELD_GAP] or np.any((ids == GAP) | (ids == LINE_END) & (line_ends != 1))
        )
        gap = int(ids_of(Spans.of([b" "]))[0]) if spaced else _NO_GAP
        tokens, rows = np.empty(2 * len(ids) + 4, np.uint32), np.empty((len(ids), 3), np.int64)
        size, opened = _mark(ids, word_ids, gap, line_ends, empty, state, tokens, rows)
        rows[:opened, 0] += sum(map(len, held))
        rows = np.concatenate([held_rows, rows[:opened]])
        held.append(tokens[:size])
        whole = len(rows) - int(state[_OPEN])
        held_rows = rows[whole:].copy()
        if whole == 0 and state[_OPEN]:
            continue
        tokens = np.concatenate(held)
        starts = np.append(rows[:, 0], len(tokens))[: whole + 1]
        held, held_rows[:, 0] = [tokens[starts[-1] :]], 0
        documents, lines = rows[:whole, 1], rows[:whole, 2]
        yield Sentences(
            tokens[: starts[-1]], starts, documents, lines, begun, int(state[_DOCUMENT])
        )
        begun = no_origins()
    if state[_STRAYS]:
        notices.append(f"<s> or </s> inside a sentence counted as <unk> ({state[_STRAYS]:,} times)")


@kernel
def _mark(
    ids: Ids,
    word_ids: Ids,
    gap: int,
    line_ends: int,
    empty: bool,
    state: Array,
    tokens: Ids,
    rows: Array,
) -> tuple[int, int]:
    """Write the words' ids with sentence marks, and (start, document, line) for each sentence.

    `line_ends` in a row end a sentence. A gap between two words becomes the word `gap`. A mark
    in the text is dropped at its own end of a sentence, and is unknown anywhere else. If `empty`,
    a document with no words gets the two marks alone.
    """
    is_open, held_end, held_gap = state[_OPEN], state[_HELD_END], state[_HELD_GAP]
    blank, line, document = state[_BLANK], state[_LINE], state[_DOCUMENT]
    size = opened = 0
    for token in ids:
        if token < BREAKS:
            blank += token == LINE_END
            line += token == LINE_END
            held_gap = is_open and gap != _NO_GAP
            if token == SENTENCE_END or token == DOCUMENT_END or 0 < line_ends <= blank:  # noqa: SIM109
                if is_open:
                    tokens[size] = END
                    size += 1
                is_open = held_end = held_gap = 0
            if token == DOCUMENT_END:
                if empty and not state[_FILLED]:
                    rows[opened, 0], rows[opened, 1], rows[opened, 2] = size, document, 1
                    tokens[size], tokens[size + 1] = BEGIN, END
                    size, opened = size + 2, opened + 1
                document, line, state[_FILLED] = document + 1, 0, 0
            continue
        word, blank = word_ids[token], 0
        if not is_open:
            if word == BEGIN or word == END:  # noqa: SIM109
                continue
            rows[opened, 0], rows[opened, 1], rows[opened, 2] = size, document, line + 1
            tokens[size] = BEGIN
            size, opened, is_open, state[_FILLED] = size + 1, opened + 1, 1, 1
        if held_end or held_gap:
            tokens[size] = UNKNOWN if held_end else gap
            state[_STRAYS] += held_end
            size, held_end, held_gap = size + 1, 0, 0
        if word == END:
            held_end = 1
            continue
        if word == BEGIN:
            word = np.uint32(UNKNOWN)
            state[_STRAYS] += 1
        tokens[size] = word
        size += 1
    state[_OPEN], state[_HELD_END], state[_HELD_GAP] = is_open, held_end, held_gap
    state[_BLANK], state[_LINE], state[_DOCUMENT] = blank, line, document
    return size, opened

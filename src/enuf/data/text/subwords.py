"""SentencePiece and Hugging Face tokenizers, held as text so that a model file can carry them."""

import base64
import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from enuf.base.errors import DataError, UsageError, import_extra
from enuf.base.files import open_input
from enuf.data.text.vocabulary import MARKS, UNKNOWN

SUBWORD_KINDS = SENTENCEPIECE, HUGGING_FACE = "sentencepiece", "huggingface"
_MAX_BYTES = 1 << 26  # a model's header must hold it
_DIGITS = 16  # of one part of a checksum
_PROBES = [
    "The Cat's 1234567 DOGS, don't re-enter... (x_y) e\u0301 ß İ ﬁ ２ ① “q” – 中文 かな 한글 😀",
    "  two  spaces\tand a\ttab\n\nand lines ``quoted'' \u00a0\u200b\u00ad\x07 ",
    *(f"a{chr(point)}b {chr(point)}" for point in [*range(0x21, 0x180), *range(0x391, 0x460)]),
]
"""Texts on which tokenizers that normalise or split in different ways give different ids."""


class Subwords(NamedTuple):
    encode: Callable[[list[str]], list[list[int]]]
    decode: Callable[[list[int]], str]
    id: Callable[[str], int | None]
    pieces: dict[int, str]
    """By id. The tokenizer's own mark for an unknown piece is spelt <unk>."""
    spell: Callable[[list[str]], list[list[str]]] | None = None
    """Like `encode`, but gives pieces, of which the unknown ones are spelt as in the text."""


def same_checksum(one: str, other: str) -> bool:
    """Compares the last part that both have."""
    end = min(len(one), len(other))
    return one[:end][-_DIGITS:] == other[:end][-_DIGITS:]


def define(given: Any) -> tuple[str, str]:
    """The kind and the definition of a tokenizer object, or of the one in a file."""
    if isinstance(given, str | os.PathLike):
        path = Path(given) / "tokenizer.json" if Path(given).is_dir() else given
        with open_input(path) as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise DataError(f"{path}: larger than a tokenizer can be, {_MAX_BYTES >> 20} MB")
        text = data.decode("utf-8-sig", "replace").lstrip()
        found = (HUGGING_FACE, text) if text[:1] == "{" else (SENTENCEPIECE, _as_text(data))
        try:
            subwords(*found)
        except DataError:
            raise DataError(f"{path}: not a SentencePiece model or a tokenizer.json") from None
        return found
    inner = getattr(given, "backend_tokenizer", None) or getattr(given, "sp_model", None) or given
    if hasattr(inner, "serialized_model_proto"):
        return SENTENCEPIECE, _as_text(inner.serialized_model_proto())
    if hasattr(inner, "to_str"):
        return HUGGING_FACE, inner.to_str()
    if type(inner).__name__ == "CompiledTokenizer":  # it gives its JSON only to pickle
        return HUGGING_FACE, inner.__reduce__()[1][0].decode()
    raise UsageError(
        f"tokenize takes a SentencePiece or Hugging Face tokenizer, not {type(given).__name__}; "
        "with any other, pass lists of tokens as the text"
    )


@lru_cache(4)
def checksum(kind: str, definition: str) -> str:
    """Tells tokenizers apart.

    Hugging Face's JSON has many forms, so its checksum ends with one of its pieces and of what it
    does. It starts with one of the JSON's own list, which is all that earlier ARPA files hold.
    """
    if kind != HUGGING_FACE:
        return xxhash.xxh3_64_hexdigest(definition.encode())
    tokenizer, done = subwords(kind, definition), []
    for text in _PROBES:
        with suppress(DataError):
            done.append(tokenizer.encode([text]))
    parts = orjson.loads(definition)["model"]["vocab"], [sorted(tokenizer.pieces.items()), done]
    dumped = (orjson.dumps(part, option=orjson.OPT_SORT_KEYS) for part in parts)
    return "".join(map(xxhash.xxh3_64_hexdigest, dumped))


@lru_cache(4)
def subwords(kind: str, definition: str) -> Subwords:
    library = import_extra(kind if kind == SENTENCEPIECE else "tokenizers", "subwords")
    try:
        return (_sentencepiece if kind == SENTENCEPIECE else _hugging_face)(library, definition)
    except Exception:  # neither library has an error class of its own
        raise DataError(f"the {kind} tokenizer is damaged") from None


def _sentencepiece(library: Any, definition: str) -> Subwords:
    model = library.SentencePieceProcessor()
    model.LoadFromSerializedProto(base64.b64decode(definition))
    pieces = dict(enumerate(model.id_to_piece(list(range(len(model))))))
    return Subwords(
        lambda texts: model.encode(texts, num_threads=1),
        model.decode,
        model.piece_to_id,
        pieces | {model.unk_id(): MARKS[UNKNOWN]},
        lambda texts: model.encode(texts, out_type=str, num_threads=1),
    )


def hugging_face_model(library: Any, definition: str) -> Any:
    """Ready to encode, with no truncation and no padding."""
    model = library.Tokenizer.from_str(definition)
    if hasattr(model, "compile"):  # from version 1
        model.truncation = model.padding = None
        model = model.compile()
    else:
        model.no_truncation()
        model.no_padding()
    return model


def _hugging_face(library: Any, definition: str) -> Subwords:
    model = hugging_face_model(library, definition)

    def encode(texts: list[str]) -> list[list[int]]:
        try:
            return [each.ids for each in model.encode_batch(texts, add_special_tokens=False)]
        except Exception as error:
            raise DataError(f"the tokenizer cannot cut this text: {error}") from None

    described = orjson.loads(definition)["model"]
    pieces = {
        number: MARKS[UNKNOWN]
        if number == described.get("unk_id") or piece == described.get("unk_token")
        else piece
        for piece, number in model.get_vocab().items()
    }
    return Subwords(encode, model.decode, model.token_to_id, pieces)


def _as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()

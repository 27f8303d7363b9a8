"""SentencePiece and Hugging Face tokenizers, held as text so that a model file can carry them."""

import base64
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from enuf.base.errors import DataError, UsageError, import_extra
from enuf.base.files import open_input

SUBWORD_KINDS = SENTENCEPIECE, HUGGING_FACE = "sentencepiece", "huggingface"
_MAX_BYTES = 1 << 26  # a model's header must hold it


class Subwords(NamedTuple):
    encode: Callable[[list[str]], list[list[int]]]
    decode: Callable[[list[int]], str]
    piece: Callable[[int], str]
    id: Callable[[str], int | None]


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


def checksum(kind: str, definition: str) -> str:
    """Tells tokenizers apart. For Hugging Face only the pieces count: its JSON has many forms."""
    if kind != HUGGING_FACE:
        return xxhash.xxh3_64_hexdigest(definition.encode())
    subwords(kind, definition)
    pieces = orjson.loads(definition)["model"]["vocab"]
    return xxhash.xxh3_64_hexdigest(orjson.dumps(pieces, option=orjson.OPT_SORT_KEYS))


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
    return Subwords(
        lambda texts: model.encode(texts, num_threads=1),
        model.decode,
        model.id_to_piece,
        model.piece_to_id,
    )


def _hugging_face(library: Any, definition: str) -> Subwords:
    model = library.Tokenizer.from_str(definition)
    if hasattr(model, "compile"):  # from version 1
        model.truncation = model.padding = None
        model = model.compile()
    else:
        model.no_truncation()
        model.no_padding()
    return Subwords(
        lambda texts: [each.ids for each in model.encode_batch(texts, add_special_tokens=False)],
        model.decode,
        model.id_to_token,
        model.token_to_id,
    )


def _as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()

"""A pretrained sentence encoder, run by ONNX Runtime."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson

from enuf.base.arrays import Floats
from enuf.base.errors import DataError, import_extra
from enuf.base.work import parallel_map, report
from enuf.data.tables.arrow import Texts
from enuf.data.tables.table import Column
from enuf.data.text.subwords import hugging_face_model

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_MOST_TOKENS = 256
_BATCH_TOKENS = 1024


@dataclass(frozen=True)
class Encoder:
    session: Any
    tokenizer: Any
    pools_first: bool
    """Whether the first token stands for the text. Otherwise the mean of all does."""

    @classmethod
    def of(cls, name: str, download: bool) -> Self:
        """From a folder, or by its id on the Hugging Face hub."""
        runtime, tokenizers = (
            import_extra(it, "embeddings") for it in ("onnxruntime", "tokenizers")
        )
        network = next(filter(None, (_find(name, each, download) for each in _NETWORKS)), None)
        tokenizer = network and _find(name, _TOKENIZER, download)
        if not (network and tokenizer):
            where = "on the hub" if download else f"among the downloads (try: hf download {name})"
            raise DataError(
                f"{name}: no encoder with {_NETWORKS[0]} and {_TOKENIZER} is in a folder of that "
                f"name, or {where}"
            )
        options, pooling = runtime.SessionOptions(), _find(name, _POOLING, download)
        options.intra_op_num_threads = 1  # each batch has a thread
        try:
            session = runtime.InferenceSession(network, options, ["CPUExecutionProvider"])
            first = bool(
                pooling and orjson.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
            )
            return cls(session, hugging_face_model(tokenizers, tokenizer.read_text("utf-8")), first)
        except Exception as error:  # neither library has an error class of its own
            raise DataError(
                f"{name}: not a usable encoder ({str(error).splitlines()[0]})"
            ) from None

    def encode(self, texts: Texts) -> Floats:
        """A vector of length 1 for each text, from its first 256 tokens."""
        column = Column.of(texts)
        pieces = [
            each.ids for each in self.tokenizer.encode_batch([*column.values.to_pylist(), " "])
        ]
        pieces = [
            it if len(it) <= _MOST_TOKENS else it[: _MOST_TOKENS - 1] + it[-1:] for it in pieces
        ]
        # Texts of one length go together, so that nothing is spent on padding.
        lengths = np.array(list(map(len, pieces)))
        same = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        batches = [
            part
            for it in same
            for part in np.array_split(it, 1 + lengths[it[1:]].sum() // _BATCH_TOKENS)
        ]
        found: list[Floats] = []
        done = np.cumsum([lengths[batch].sum() for batch in batches])
        for vectors in parallel_map(lambda it: self._run([pieces[at] for at in it]), batches):
            report("encoding the texts", done[len(found)] / done[-1])
            found.append(vectors)
        vectors = np.concatenate(found)[np.argsort(np.concatenate(batches))]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[column.ids]

    def _run(self, pieces: list[list[int]]) -> Floats:
        ids = np.array(pieces, np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {each.name: known.get(each.name, 0 * ids) for each in self.session.get_inputs()}
        states: Floats = self.session.run(None, inputs)[0]
        return (
            states
            if states.ndim == 2
            else states[:, 0]
            if self.pools_first
            else states.mean(axis=1)
        )


def _find(name: str, file: str, download: bool) -> Path | None:
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    hub = import_extra("huggingface_hub", "embeddings")
    try:
        return Path(hub.hf_hub_download(name, file, local_files_only=not download))
    except (OSError, ValueError, hub.errors.EntryNotFoundError):
        return None

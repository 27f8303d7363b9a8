"""PyArrow's strings as two flat arrays, for kernels and for a model's file."""

from collections.abc import Mapping

import numpy as np

from enuf.base.arrays import Array, Bytes, Integers
from enuf.base.container import stored_offsets
from enuf.data.tables.arrow import Texts, pa, to_texts


def to_buffers(texts: Texts) -> tuple[Integers, Bytes]:
    """Text i is the UTF-8 in bytes[offsets[i]:offsets[i + 1]]."""
    _, offsets, data = pa.concat_arrays([to_texts(texts)]).buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1)
    return ends, np.frombuffer(data, np.uint8, ends[-1])


def store_texts(name: str, texts: Texts) -> dict[str, Array]:
    offsets, data = to_buffers(texts)
    return {f"{name}.offsets": offsets, f"{name}.bytes": data}


def stored_texts(arrays: Mapping[str, Array], name: str) -> Texts:
    """Call this inside `checking`."""
    data, offsets = arrays[f"{name}.bytes"].view(np.uint8).copy(), arrays[f"{name}.offsets"]
    offsets = stored_offsets(offsets, len(offsets) - 1, len(data))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    texts = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)
    texts.validate(full=True)
    return texts

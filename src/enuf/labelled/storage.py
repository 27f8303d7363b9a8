"""A fitted classifier, and its form in an .enuf file."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from enuf.base.arrays import Array
from enuf.base.container import Container, require, write_container
from enuf.base.errors import UsageError
from enuf.base.files import PathName, format_suffix
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.chain import MOST_OFFSET, Chain, Indicator
from enuf.counting.bins.transforms import ClassMap, transform
from enuf.data.tables.arrow import Texts, pa, to_numpy, to_texts
from enuf.labelled.learners.bins import CountRule
from enuf.models.decisions import Decider, Evidence

KIND = "classifier"
_LARGEST_SHARE = 1e30


@dataclass(frozen=True)
class Fitted:
    binning: Binning
    decider: Decider
    labels: Array
    """By value, and of the kind that training had: text, numbers or truth values."""
    estimator: str
    instances: int
    notices: tuple[str, ...] = ()


def check_name(path: PathName) -> None:
    if not str(path).lower().endswith(".enuf"):
        raise UsageError(f"{path}: a classifier is saved as .enuf, not {format_suffix(path)!r}")


def write_classifier(path: PathName, fitted: Fitted, columns: Sequence[str] | None) -> None:
    check_name(path)
    binning, decider, chain = fitted.binning, fitted.decider, fitted.binning.chain
    facts = {
        "label": chain.label,
        "levels": [[list(map(astuple, it)) for it in level] for level in chain.levels[1:]],
        "group": binning.group,
        "columns": columns if columns is None or isinstance(columns, str) else list(columns),
        "maps": list(binning.maps),
        "marks": binning.marks,
        "label_type": fitted.labels.dtype.name,
        "estimator": fitted.estimator,
        "instances": fitted.instances,
        "nested": decider.nested,
        "confidence": decider.confidence,
        "seed": decider.seed % 2**31,
    }
    arrays = decider.evidence._asdict() | _stored("labels", binning.labels)
    for number, indicator in enumerate(chain.indicators):
        arrays |= _stored(f"symbols.{number}", binning.symbols[indicator])
    for number, part in enumerate(binning.parts):
        arrays[f"keys.{number}"] = binning.keys[part]
    for number, (words, start, classes) in enumerate(binning.maps.values()):
        arrays |= _stored(f"words.{number}", words) | _stored(f"classes.{number}", classes)
        arrays[f"map.{number}"] = start
    write_container(path, KIND, facts, arrays)


def read_classifier(container: Container) -> tuple[Fitted, Any]:
    """The classifier, and the names that it gives to columns with no header."""
    facts, arrays = container.facts, container.arrays
    with np.errstate(invalid="ignore"):  # what is cast is checked afterwards
        levels = [tuple(tuple(map(_indicator, it)) for it in level) for level in facts["levels"]]
        require(all(level and all(level) for level in levels), "a level has no indicators")
        chain = Chain(str(facts["label"]), (((),), *levels))
        maps = {}
        for number, name in enumerate(facts["maps"]):
            words, classes = _texts(arrays, f"words.{number}"), _texts(arrays, f"classes.{number}")
            start = _offsets(arrays[f"map.{number}"], len(words), len(classes))
            maps[name] = ClassMap(words, start, classes)
        group = None if facts["group"] is None else str(facts["group"])
        binning = Binning(chain, _texts(arrays, "labels"), group, maps)
        binning.marks.update(facts.get("marks", {}))
        require(all(it in (".", ",") for it in binning.marks.values()), "a decimal mark is unknown")
        for number, indicator in enumerate(chain.indicators):
            binning.symbols[indicator] = _texts(arrays, f"symbols.{number}")
            transform(binning.labels[:0], indicator.transforms, maps)  # are they all known?
        for number, part in enumerate(binning.parts):
            binning.keys[part] = arrays[f"keys.{number}"].astype(np.int64)
        rule = CountRule.of(None, facts["confidence"], facts["seed"])
        evidence = _evidence(arrays, binning)
        decider = Decider(evidence, bool(facts["nested"]), rule.confidence, rule.seed)
        labels = binning.labels
        if facts["label_type"] != "object":
            kind = np.dtype(facts["label_type"])
            require(kind.kind in "biuf" and kind.itemsize <= 8, "its labels are of no known kind")
            labels = labels.cast(pa.from_numpy_dtype(kind))
        summary = str(facts["estimator"]), int(facts["instances"])
        columns = facts["columns"]
        require(isinstance(columns, str | list | None), "its columns have no names")
        require(all(isinstance(name, str) for name in columns or ()), "its columns have no names")
        return Fitted(binning, decider, to_numpy(labels), *summary), columns


def _evidence(arrays: dict[str, Array], binning: Binning) -> Evidence:
    """The counts, copied into the types that the kernel was compiled for, and checked for it."""
    bins = 1 + sum(len(binning.keys[bin_set]) for bin_set in binning.bin_sets[1:])
    value, count = arrays["value"].astype(np.uint32), arrays["seen"].copy()
    own, rest = arrays["own"].astype(np.float64), arrays["rest"].astype(np.float64)
    start = _offsets(arrays["start"], bins, len(value))
    require(len(count) == len(value) and value.max() < len(binning.labels), "a value is unknown")
    require((len(own), len(rest)) in ((0, 0), (len(value), bins)), "its shares do not fit")
    require(count.min() >= 0 and count.max() <= 2**53, "a count is out of range")
    require(count[: start[1]].any(), "it has no counts")
    require(
        all((abs(each) <= _LARGEST_SHARE).all() for each in (own, rest)), "a share is too large"
    )
    return Evidence(start, value, count, own, rest)


def _indicator(fields: list[Any]) -> Indicator:
    column, first, last, transforms = fields
    require(-MOST_OFFSET <= first <= last <= MOST_OFFSET, "an indicator looks too far")
    return Indicator(str(column), int(first), int(last), tuple(map(str, transforms)))


def _stored(name: str, texts: Texts) -> dict[str, Array]:
    _, offsets, data = pa.concat_arrays([to_texts(texts)]).buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1)
    return {f"{name}.offsets": ends, f"{name}.bytes": np.frombuffer(data, np.uint8, ends[-1])}


def _texts(arrays: dict[str, Array], name: str) -> Texts:
    data, offsets = arrays[f"{name}.bytes"].view(np.uint8).copy(), arrays[f"{name}.offsets"]
    offsets = _offsets(offsets, len(offsets) - 1, len(data))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    texts = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)
    texts.validate(full=True)
    return texts


def _offsets(stored: Array, pieces: int, size: int) -> Array:
    offsets = stored.astype(np.int64)
    fits = len(offsets) == pieces + 1 and offsets[0] == 0 and offsets[-1] == size
    require(fits and (offsets[:-1] <= offsets[1:]).all(), "its offsets do not fit")
    return offsets

"""What every trained model of labelled rows can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.container import require
from enuf.data.tables.arrow import Texts, pa, to_numpy
from enuf.data.tables.table import Table
from enuf.labelled.learners.learner import Predictions
from enuf.metrics.metric import LabelKind


@dataclass(frozen=True, kw_only=True)
class Trained(ABC):
    label: str
    kind: LabelKind
    names: Texts
    given: Array
    """The names, of the type that training had: text, numbers or truth values."""
    instances: int
    notices: tuple[str, ...] = ()

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """Those that it reads."""

    @property
    @abstractmethod
    def levels(self) -> list[str]:
        """The names of the parts that may decide a row."""

    @abstractmethod
    def predict(self, table: Table, probabilities: bool) -> tuple[Predictions, Integers]:
        """For every row, and which of the `levels` decided."""

    @abstractmethod
    def info(self) -> dict[str, Any]: ...

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """Those with which a `Classifier` would train it again."""

    @abstractmethod
    def contents(self) -> tuple[str, dict[str, Any], dict[str, Array]]:
        """The kind, facts and arrays of its file."""


def stored_as(names: Texts, type_name: str) -> Array:
    """Inside `checking`, what `given` was."""
    if type_name == "object":
        return to_numpy(names)
    kind = np.dtype(type_name)
    require(kind.kind in "biuf" and kind.itemsize <= 8, "its labels are of no known kind")
    return to_numpy(names.cast(pa.from_numpy_dtype(kind)))

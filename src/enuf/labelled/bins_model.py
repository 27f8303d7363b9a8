"""A model that counts in bins, and its form in an .enuf file."""

from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.container import Container, require, stored_offsets
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.chain import MOST_OFFSET, Chain, Indicator
from enuf.counting.bins.transforms import ClassMap, transform
from enuf.data.tables.stored_texts import store_texts, stored_texts
from enuf.data.tables.table import Table
from enuf.labelled.bins_setup import BinsSetup
from enuf.labelled.count_rule import CountRule
from enuf.labelled.learners.learner import Predictions
from enuf.labelled.trained import Trained, stored_as
from enuf.models.decisions import Decider, Evidence

KIND = "classifier"
_LARGEST_SHARE = 1e30


@dataclass(frozen=True)
class BinsModel(Trained):
    binning: Binning
    decider: Decider
    estimator: str

    @classmethod
    def fit(cls, table: Table, setup: BinsSetup, rule: CountRule) -> Self:
        binning, instances = setup.binning, setup.binning.instances(table)
        counts, rule = instances.count(), rule.tuned(instances)
        shares = rule.shares(counts)
        notices = [*setup.notices, *(each.notice for each in shares if each.notice)]
        return cls(
            binning,
            rule.decider(binning.chain, counts, shares),
            rule.name,
            label=binning.chain.label,
            kind="classes",
            names=setup.labels.names,
            given=setup.labels.as_given(table),
            instances=len(instances.rows),
            notices=tuple(dict.fromkeys(notices)),
        )

    @property
    def columns(self) -> list[str]:
        return [each.column for each in self.binning.chain.indicators if each.column != self.label]

    @property
    def levels(self) -> list[str]:
        return self.binning.chain.names

    def predict(self, table: Table, probabilities: bool) -> tuple[Predictions, Integers]:
        """Earlier labels in the bins are the model's own."""
        arrangement = self.binning.arrange(table)
        placed = self.binning.place(table, arrangement, labelled=False)
        choices = self.decider.decide(placed, np.arange(table.rows, dtype=np.int32), probabilities)
        back = (
            arrangement.order
            if isinstance(arrangement.order, slice)
            else np.argsort(arrangement.order)
        )
        distribution = choices.distribution[back] if probabilities else None
        return Predictions(
            choices.value[back], choices.probability[back], distribution
        ), choices.depth[back]

    def info(self) -> dict[str, Any]:
        return {
            "kind": KIND,
            "label": self.label,
            "levels": self.levels[::-1],
            "estimator": self.estimator,
            "confidence": self.decider.confidence,
            "instances": self.instances,
            "values": len(self.names),
            "bins": int(np.count_nonzero(np.diff(self.decider.evidence.start))) - 1,
        }

    def parameters(self) -> dict[str, Any]:
        return {
            "bins": self.levels[:0:-1],
            "estimator": self.estimator,
            "confidence": self.decider.confidence,
            "classes": self.binning.maps or None,
            "group": self.binning.group,
            "seed": self.decider.seed,
        }

    def contents(self) -> tuple[str, dict[str, Any], dict[str, Array]]:
        binning, decider, chain = self.binning, self.decider, self.binning.chain
        facts = {
            "label": chain.label,
            "levels": [[list(map(astuple, it)) for it in level] for level in chain.levels[1:]],
            "group": binning.group,
            "maps": list(binning.maps),
            "marks": binning.marks,
            "estimator": self.estimator,
            "instances": self.instances,
            "nested": decider.nested,
            "confidence": decider.confidence,
            "seed": decider.seed % 2**31,
        }
        arrays = decider.evidence._asdict() | store_texts("labels", binning.labels)
        for number, indicator in enumerate(chain.indicators):
            arrays |= store_texts(f"symbols.{number}", binning.symbols[indicator])
        for number, part in enumerate(binning.parts):
            arrays[f"keys.{number}"] = binning.keys[part]
        for number, (words, start, classes) in enumerate(binning.maps.values()):
            arrays |= store_texts(f"words.{number}", words) | store_texts(
                f"classes.{number}", classes
            )
            arrays[f"map.{number}"] = start
        return KIND, facts, arrays


def read_bins_model(container: Container) -> BinsModel:
    """Call this inside `checking`."""
    facts, arrays = container.facts, container.arrays
    with np.errstate(invalid="ignore"):  # what is cast is checked afterwards
        levels = [tuple(tuple(map(_indicator, it)) for it in level) for level in facts["levels"]]
        require(all(level and all(level) for level in levels), "a level has no indicators")
        chain = Chain(str(facts["label"]), (((),), *levels))
        maps = {}
        for number, name in enumerate(facts["maps"]):
            words, classes = (
                stored_texts(arrays, f"words.{number}"),
                stored_texts(arrays, f"classes.{number}"),
            )
            start = stored_offsets(arrays[f"map.{number}"], len(words), len(classes))
            maps[name] = ClassMap(words, start, classes)
        group = None if facts["group"] is None else str(facts["group"])
        binning = Binning(chain, stored_texts(arrays, "labels"), group, maps)
        binning.marks.update(facts.get("marks", {}))
        require(all(it in (".", ",") for it in binning.marks.values()), "a decimal mark is unknown")
        for number, indicator in enumerate(chain.indicators):
            binning.symbols[indicator] = stored_texts(arrays, f"symbols.{number}")
            transform(binning.labels[:0], indicator.transforms, maps)  # are they all known?
        for number, part in enumerate(binning.parts):
            binning.keys[part] = arrays[f"keys.{number}"].astype(np.int64)
        rule = CountRule.of(None, facts["confidence"], facts["seed"])
        evidence = _evidence(arrays, binning)
        decider = Decider(evidence, bool(facts["nested"]), rule.confidence, rule.seed)
        return BinsModel(
            binning,
            decider,
            str(facts["estimator"]),
            label=chain.label,
            kind="classes",
            names=binning.labels,
            given=stored_as(binning.labels, facts["label_type"]),
            instances=int(facts["instances"]),
        )


def _evidence(arrays: dict[str, Array], binning: Binning) -> Evidence:
    """The counts, copied into the types that the kernel was compiled for, and checked for it."""
    bins = 1 + sum(len(binning.keys[bin_set]) for bin_set in binning.bin_sets[1:])
    value, count = arrays["value"].astype(np.uint32), arrays["seen"].copy()
    own, rest = arrays["own"].astype(np.float64), arrays["rest"].astype(np.float64)
    start = stored_offsets(arrays["start"], bins, len(value))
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

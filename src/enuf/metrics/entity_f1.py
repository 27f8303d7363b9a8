"""F1 over whole entities, as the CoNLL tasks count them: the type and both ends must be right."""

import re

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.metrics.confusion import mean_over_classes
from enuf.metrics.metric import Metric, Outcome

_TAG = re.compile(r"([BIESLU])[-_](.+)|([BI])")


def are_entity_tags(names: tuple[str, ...]) -> bool:
    """Whether these are tags like O, B-PER and I-PER."""
    return names != ("O",) and all(name == "O" or _TAG.fullmatch(name) for name in names)


def _entities(tags: Array, outcome: Outcome) -> Array:
    """For each row that opens an entity, a number made of its length and type; otherwise 0."""
    assert outcome.opens is not None
    found = [_TAG.fullmatch(name) for name in outcome.names]
    prefixes = np.array([it[1] or it[3] if it else "O" for it in found])
    types = np.unique([it[2] or "" if it else "" for it in found], return_inverse=True)[1]
    kind = np.where(prefixes == "O", 0, types + 1)[tags]
    begins, ends = (np.isin(prefixes, list(each))[tags] for each in ("BSU", "ESLU"))
    opens = outcome.opens | begins | np.roll(ends, 1) | (np.diff(kind, prepend=-1) != 0)
    firsts, entities = np.flatnonzero(opens), np.zeros(len(tags), np.int64)
    entities[firsts] = np.diff(firsts, append=len(tags)) * (len(found) + 1) + kind[firsts]
    return entities * (kind > 0)


def _counts(outcome: Outcome) -> Floats:
    truth, predicted = _entities(outcome.truth, outcome), _entities(outcome.predicted, outcome)
    return np.array(
        [np.count_nonzero(it) for it in (truth * (truth == predicted), predicted, truth)]
    )


ENTITY_F1 = Metric("entity F1", _counts, lambda it: mean_over_classes(it, 0.5), ("tags",))

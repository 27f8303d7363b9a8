"""The learners of labelled data, by the names that users give."""

from typing import Any

from enuf.base.errors import OptionError, UsageError
from enuf.labelled.features.features import Features
from enuf.labelled.labels import Labels
from enuf.labelled.learners import bins, boosting, crf, embeddings, ensemble, forest, linear
from enuf.labelled.learners.learner import Learner

AUTO = "auto"
LEARNERS: dict[str, type[Learner]] = {
    "linear": linear.Linear,
    "forest": forest.Forest,
    "boosting": boosting.Boosting,
    "ensemble": ensemble.Ensemble,
    "bins": bins.Bins,
    "crf": crf.Crf,
    "embeddings": embeddings.Embeddings,
}
"""Of two that score the same, the earlier is chosen."""


def find_learner(given: Any, encoder: object = None) -> Learner | None:
    """None stands for all that are worth trying."""
    if encoder is not None:
        if given not in (None, "embeddings"):
            raise OptionError("encoder", "is only for the learner embeddings")
        return embeddings.Embeddings(str(encoder))
    if given is None or (isinstance(given, str) and given == AUTO):
        return None
    if isinstance(given, str) and ":" not in given:
        if given not in LEARNERS:
            names = ", ".join([AUTO, *LEARNERS])
            raise UsageError(f"learner must be one of {names}, or MODULE:OBJECT, not {given!r}")
        return LEARNERS[given]()
    from enuf.labelled.learners.scikit_learn import Own  # scikit-learn is slow to load

    return Own(given)


def candidates(named: Learner | None, features: Features, labels: Labels) -> list[Learner]:
    everyone = [kind() for kind in LEARNERS.values()]
    found = [named] if named else [it for it in everyone if it.is_worth_trying(features, labels)]
    first = found[0] if found else LEARNERS["crf"]()
    if objection := first.objection(features, labels):
        raise UsageError(
            f"{features.table.name}: the learner {first.name} cannot be used: {objection}"
        )
    return found

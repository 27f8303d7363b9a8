"""The estimators that can be named."""

import dataclasses
from typing import Any

from enuf.base.errors import UsageError
from enuf.estimators.absolute import Absolute
from enuf.estimators.additive import ExpectedLikelihood, Laplace, Lidstone, MaximumLikelihood
from enuf.estimators.estimator import Estimator
from enuf.estimators.good_turing import GoodTuring
from enuf.estimators.held_out import Deleted, HeldOut, LeaveOneOut
from enuf.estimators.interpolation import GeneralInterpolation, Interpolation
from enuf.estimators.katz import Katz
from enuf.estimators.kneser_ney import KneserNey
from enuf.estimators.kneser_ney_tuned import KneserNeyTuned
from enuf.estimators.simple_good_turing import SimpleGoodTuring
from enuf.estimators.witten_bell import WittenBell

ENTRY_POINTS = "enuf.estimators"
_BUILT_IN: list[type[Estimator]] = [
    MaximumLikelihood, Laplace, Lidstone, ExpectedLikelihood, HeldOut, Deleted, LeaveOneOut,
    GoodTuring, SimpleGoodTuring, Interpolation, GeneralInterpolation, Katz, WittenBell, Absolute,
    KneserNey, KneserNeyTuned,
]  # fmt: skip
ESTIMATORS = {kind.name: kind for kind in _BUILT_IN}


def find_estimator(estimator: str | Estimator, **settings: Any) -> Estimator:
    """The estimator of this name, with any of `lambda_`, `weights` and `cutoff` that it takes.

    A name is one of ours, an entry point, `module:Class` or `file.py:Class`.
    """
    return find_estimators([estimator], **settings)[0]


def find_estimators(estimators: list[str | Estimator], **settings: Any) -> list[Estimator]:
    """Each gets the settings that it takes. One that none of them takes is refused."""
    found = [given if isinstance(given, Estimator) else _named(given) for given in estimators]
    for setting, value in settings.items():
        if value is None:
            continue
        if not any(_takes(estimator, setting) for estimator in found):
            takers = ", ".join(name for name, kind in ESTIMATORS.items() if _takes(kind, setting))
            raise UsageError(
                f"{setting.rstrip('_')} is a setting of {takers or 'no estimator'}, "
                f"not of {', '.join(estimator.name for estimator in found)}"
            )
        change = {setting: value}
        found = [dataclasses.replace(e, **change) if _takes(e, setting) else e for e in found]  # type: ignore[type-var]
    return found


def _takes(estimator: object, setting: str) -> bool:
    return setting in getattr(estimator, "__dataclass_fields__", ())


def _named(name: object) -> Estimator:
    kind = name if not isinstance(name, str) else ESTIMATORS.get(name) or _imported(name)
    if not (isinstance(kind, type) and issubclass(kind, Estimator)):
        raise UsageError(f"an estimator is a name or a subclass of enuf.Estimator, not {name!r}")
    try:
        return kind()
    except TypeError as error:
        raise UsageError(f"cannot make the estimator {name}: {error}") from None


def _imported(name: str) -> object:
    from importlib.metadata import entry_points

    from enuf.base.importing import imported

    installed = entry_points(group=ENTRY_POINTS)
    if ":" not in name and name not in installed.names:
        names = ", ".join([*ESTIMATORS, *sorted(installed.names)])
        raise UsageError(f"estimator must be one of {names}, or module:Class, not {name!r}")
    return imported(name if ":" in name else installed[name].value, "estimator")

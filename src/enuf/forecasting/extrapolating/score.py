"""The future of any score, from the learned prior."""

from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial

from enuf.base.arrays import Floats
from enuf.data.folds import FOLDS
from enuf.forecasting.extrapolating.blend import box_cox
from enuf.forecasting.extrapolating.encoding import POINTS, Curves
from enuf.forecasting.extrapolating.prior import continued
from enuf.forecasting.extrapolating.projection import STEPS, Projection
from enuf.forecasting.extrapolating.scale import Scale, guess_scale
from enuf.forecasting.extrapolating.signals import Signals, family_of
from enuf.forecasting.extrapolating.unexplained import Unexplained
from enuf.forecasting.measuring.measurement import Curve, student_t
from enuf.forecasting.measuring.pilot import Pilot
from enuf.metrics.metric import Metric

_GROUPS = np.array([0.15, 0.4, 0.7, 1.1, 1.6, 2.2, 3, 4, 5, 6, 7, 8.5])  # octaves before the end
_ROOM = 3  # a score with no known limit may gain so many times what it has gained
_TODAY = 0.01
_RECENT, _LAST_OCTAVES = 6, 1.2
_FAR = 1000  # and so may one whose limit is so many times as far
_DRIFT = 1.65


def as_curves(scale: Scale, curve: Curve, signals: Signals) -> tuple[Curves, float, float]:
    """As the prior takes it. Also `best` and `unit`, such that score = best + unit * loss."""
    is_rate = bool(np.isfinite(scale.most - scale.least))
    unit = (scale.most - scale.least if is_rate else 1) * (-1 if scale.rising else 1)
    best = scale.most if scale.rising else scale.least
    is_far = not is_rate and abs(curve.values[-1] - best) > _FAR * np.ptp(curve.values)
    if is_far or not np.isfinite(best):
        room = _ROOM * np.ptp(curve.values) + 1e-9 * np.abs(curve.values).max()
        best = unit * ((unit * curve.values).min() - room)
    octaves = np.log2(curve.instances)

    def losses(given: Curve | None) -> Floats:
        if given is None:
            return np.full(len(octaves), np.nan)
        own = np.interp(octaves, np.log2(given.instances), given.values)
        return np.maximum((own - best) / unit, 0)

    loss, rival = losses(curve), losses(signals.rival)
    if signals.rival is not None:  # past its end, it is taken to keep its distance
        last = max(np.searchsorted(curve.instances, signals.rival.instances[-1], "right") - 1, 0)
        rival[last:] = np.maximum(rival[last] - loss[last] + loss[last:], 0)
    points = np.array([octaves, loss, losses(signals.training), rival])
    if len(octaves) > POINTS:  # the mean of each group stands for it, and early points are left out
        group = np.searchsorted(_GROUPS, octaves[-1] - octaves)
        groups = np.unique(group[group < max(POINTS, np.unique(group)[:3].max() + 1)])[::-1]
        points = np.array([points[:, group == each].mean(axis=1) for each in groups]).T
    seen = np.arange(POINTS) >= POINTS - points.shape[1]
    octave, loss, training, rival = np.pad(points, ((0, 0), (POINTS - points.shape[1], 0)), "edge")
    repeats = signals.spread is not None
    noise = np.nan if repeats or not curve.noise else curve.noise / abs(unit)
    spread = (signals.spread or np.nan) / abs(unit)
    baseline = np.nan if signals.baseline is None else max((signals.baseline - best) / unit, 0)
    facts = is_rate, noise, spread, signals.classes or np.nan, baseline, family_of(signals.model)
    columns = (np.array([each]) for each in (octave, loss, seen, training, rival, *facts))
    return Curves._make(columns), best, unit


def project_on(
    scale: Scale, name: str, curve: Curve, pilot: Pilot, signals: Signals | None = None
) -> Projection:
    if scale.grows:
        return _project_growth(scale, name, curve, pilot)
    # With few documents, the standard error is itself unsure.
    widening = student_t(max(min(pilot.documents, FOLDS) - 1, 1)) / student_t(FOLDS - 1)
    curves, best, unit = as_curves(
        scale, replace(curve, noise=curve.noise * widening), signals or Signals()
    )
    ahead = np.maximum(np.log2(pilot.instances) - curves.octave[0, -1], 0) + STEPS / np.log(2)
    value, good, bad = continued(curves, ahead)
    if ahead[0] < _TODAY and np.isfinite(curves.noise[0]):  # a fixed test set keeps its luck
        value, good, bad = np.array([value, good, bad]) + curves.loss[0, -1] - value[0]
    value *= curves.loss[0, -1] > 0  # a perfect score stays so
    least_good, least_bad = _plain_interval(curves, ahead, curve.noise * widening / abs(unit))
    good, bad = np.minimum(good, least_good), np.maximum(bad, least_bad)
    # More data does no harm on the whole, but the bad end may rise.
    value, good = np.minimum.accumulate([value, good], axis=1)
    bad = np.maximum(bad, value) + _DRIFT * pilot.drift * (value[0] - value[1]) / STEPS[
        1
    ] * box_cox(0.5)
    value, good, bad = best + unit * np.array([value, np.minimum(good, value), bad])
    low, high = (bad, good) if scale.rising else (good, bad)
    projection = Projection(
        name, scale.unit, curve, pilot.instances, value, low, high, rising=scale.rising
    )
    return replace(projection.within(scale.least, scale.most), most=scale.most)


def _plain_interval(curves: Curves, ahead: Floats, noise: float) -> tuple[Floats, Floats]:
    """What the interval holds, whatever the prior expects of such a curve.

    Today's value is as unsure as its test rows, or its points' scatter, make it. And a curve that
    has stopped falling may stay where it is.
    """
    seen = curves.seen[0] & (np.arange(POINTS) >= POINTS - _RECENT)
    octave, loss = curves.octave[0, seen] - curves.octave[0, -1], curves.loss[0, seen]
    margin = student_t(FOLDS - 1) * noise
    if len(loss) > 3 and np.isnan(curves.noise[0]):
        misses = loss - Polynomial.fit(octave, loss, 2)(octave)
        margin = max(margin, student_t(len(loss) - 3) * np.sqrt(misses @ misses / (len(loss) - 3)))
    fall = max(np.interp(-_LAST_OCTAVES, octave, loss) - loss[-1] - noise, 0) / min(
        max(-octave[0], 1e-9), _LAST_OCTAVES
    )
    return loss[-1] - margin - fall * ahead[0] + 0 * ahead, loss[-1] + margin - fall * ahead


def project_score(
    name: str,
    curve: Curve,
    pilot: Pilot,
    higher_is_better: bool | None = None,
    signals: Signals | None = None,
) -> Projection:
    """The name tells which way is better, unless that is given, and what range the score has."""
    return project_on(guess_scale(name, [curve], higher_is_better), name, curve, pilot, signals)


def _project_growth(scale: Scale, name: str, curve: Curve, pilot: Pilot) -> Projection:
    """An amount grows as a power of the size, as in Heaps' law, and it is the power that fades."""
    logs = Curve(curve.instances, np.log(curve.values), curve.noise / curve.values[-1])
    ahead = project_on(Scale(rising=True), name, logs, pilot)
    value, low, high = curve.values[-1] * np.exp(
        np.minimum(np.array([ahead.value, ahead.low, ahead.high]) - ahead.now, 2 * STEPS + 1)
    )
    return Projection(name, scale.unit, curve, pilot.instances, value, low, high, rising=True)


def project_rate(label: str, curve: Curve, pilot: Pilot) -> Projection:
    """An error rate, by its curve alone."""
    return replace(project_score("error", curve, pilot), label=label)


def project_metric(
    metric: Metric, curve: Curve, pilot: Pilot, signals: Signals | None = None
) -> Projection:
    scale = Scale(metric.higher_is_better, metric.unit, metric.least, metric.most)
    if signals is None or signals.baseline is None or "numbers" not in metric.kinds:
        return project_on(scale, metric.label, curve, pilot, signals)
    shares = Unexplained(metric, signals.baseline)
    if shares.of(curve).values[-1] >= 1:  # far worse than the mean, which no rate can say
        return project_on(scale, metric.label, curve, pilot)
    found = project_on(
        Unexplained.SCALE, metric.label, shares.of(curve), pilot, shares.signals(signals)
    )
    value, good, bad = map(shares.score, (found.value, found.low, found.high))
    low, high = (bad, good) if scale.rising else (good, bad)
    return Projection(
        metric.label,
        scale.unit,
        curve,
        pilot.instances,
        value,
        low,
        high,
        rising=scale.rising,
        most=scale.most,
    )

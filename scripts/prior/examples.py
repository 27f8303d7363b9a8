"""Training examples: the start of a curve as a user might have it, and how the curve went on."""

import numpy as np

from enuf.forecasting.extrapolating.encoding import OCTAVES, POINTS, Curves
from enuf.forecasting.extrapolating.score import as_curves
from enuf.forecasting.extrapolating.unexplained import Unexplained
from enuf.metrics.regression import RMSE
from scripts.prior.bank import LENGTH


class Published:
    """Draws from a bank. With `varied`, its curves are moved, scaled and measured anew."""

    def __init__(self, bank, varied):
        self.bank, self.varied = bank, varied
        self.ends = np.isfinite(bank["given"] + bank["truth"]).sum(axis=1)
        _, self.task, sizes = np.unique(bank["task"], return_inverse=True, return_counts=True)
        self.by_task, self.sizes, self.starts = (
            np.argsort(self.task),
            sizes,
            np.cumsum(sizes) - sizes,
        )
        chances = bank["weight"] * np.maximum(self.ends * bank["step"] - 3, 0.1)
        self.chances = chances / chances.sum()

    def draw(self, count, random):
        bank, rows = self.bank, random.choice(len(self.chances), count, p=self.chances)
        step, end = bank["step"][rows], self.ends[rows]
        last = (
            (2 / step + random.random(count) * (end - 1 - 2.8 / step)).astype(int).clip(2, end - 1)
        )
        places, seen = _grids(last, step, random)
        octave = bank["first"][rows, None] + places * step[:, None]
        loss, training = (
            bank[it][rows[:, None], places].astype(float) for it in ("given", "training")
        )
        future = _between(bank["truth"], rows, last[:, None] + OCTAVES / step[:, None])
        spread, rival = bank["spread"][rows, last].astype(float), self._rival(rows, octave, random)
        facts = {it: bank[it][rows] for it in ("is_rate", "classes", "baseline", "family")}
        curves = Curves(
            octave,
            loss,
            seen,
            training,
            rival,
            noise=np.full(count, np.nan),
            spread=spread,
            **facts,
        )
        return (
            _varied(curves, future, bank["is_mean"][rows], random)
            if self.varied
            else (curves, future)
        )

    def _rival(self, rows, octave, random):
        """The best of up to three other learners on the same task."""
        task, best = self.task[rows], np.full(octave.shape, np.nan)
        for chance in 1, 0.7, 0.4:
            other = self.by_task[self.starts[task] + random.integers(self.sizes[task])]
            places = (octave - self.bank["first"][other, None]) / self.bank["step"][other, None]
            is_used = (other != rows) & (random.random(len(rows)) < chance)
            best = np.fmin(
                best,
                np.where(is_used[:, None], _between(self.bank["given"], other, places), np.nan),
            )
        return best


def _grids(last, step, random):
    """Places on each curve, up to `last`. Most are about an octave apart, and some are uneven."""
    count = len(last)
    apart = random.choice([0.5, 1, 1, 1, 1, 1.5, 2, 0.25], count)[:, None] * np.ones(POINTS - 1)
    apart *= np.where(random.random((count, 1)) < 0.3, random.uniform(0.4, 1.6, apart.shape), 1)
    apart *= np.where(random.random((count, 1)) < 0.3, np.geomspace(0.5, 3, POINTS - 1), 1)
    strides = np.maximum(np.rint(apart / step[:, None]), 1).astype(int)
    strides[:, :2] = np.minimum(strides[:, :2], last[:, None] // 2)
    back = np.hstack([np.zeros((count, 1), int), strides.cumsum(axis=1)])
    most = random.choice([3, 4, 5, 5, 5, 6, 6, 7, 9, 12, 12], (count, 1))
    seen = (back <= last[:, None]) & (np.arange(POINTS) < most)
    back = np.minimum(back, (back * seen).max(axis=1, keepdims=True))
    return (last[:, None] - back)[:, ::-1], seen[:, ::-1]


def _between(table, rows, places):
    whole = np.floor(places + 1e-6).astype(int)
    share, inside = places - whole, (whole >= 0) & (whole < LENGTH - 1)
    low, high = (table[rows[:, None], whole.clip(0, LENGTH - 2) + it] for it in (0, 1))
    return np.where(inside, np.where(share < 1e-3, low, low + share * (high - low)), np.nan)


def _varied(curves, future, is_mean, random):
    """Other tasks that could as well exist, so that a hundred data sets are not learnt by heart."""
    count = len(future)

    def some(chance):
        return random.random((count, 1)) < chance

    # Easy rows are added or taken away, and labels are made noisy.
    times = np.exp(random.normal(0, 0.2, (count, 1)))
    times = np.minimum(times, 1 / np.maximum(curves.loss.max(axis=1, keepdims=True), 0.01))
    added = some(0.2) * random.uniform(0, 0.08, (count, 1))
    loss, training, rival, future, baseline = (
        times * it * (1 - added) + added
        for it in (curves.loss, curves.training, curves.rival, future, curves.baseline[:, None])
    )
    octave = curves.octave + random.normal(0, 0.7, (count, 1))

    # Cross-validation tests every size on the pilot's own rows, whose luck they then share.
    is_crossed = (some(0.25)[:, 0] & is_mean & curves.is_rate)[:, None]
    rows = 2 ** octave[:, -1:] * random.uniform(0.4, 1.4, (count, 1))
    errors = np.sqrt(np.maximum(loss * (1 - loss), 0) / rows + 0.3 / rows**2)
    steps = random.normal(size=loss.shape) * curves.seen
    wander = steps[:, ::-1].cumsum(axis=1)[:, ::-1] / 3
    luck = 0.9 * random.normal(size=(count, 1)) + 0.3 * steps + 0.5 * wander
    luck = np.where(
        curves.seen, luck, np.take_along_axis(luck, curves.seen.argmax(axis=1)[:, None], 1)
    )
    loss = np.where(is_crossed, (loss + errors * luck).clip(0, 1), loss)
    noise = np.where(
        is_crossed, errors[:, -1:] * np.exp(random.normal(0, 0.15, (count, 1))), np.nan
    )[:, 0]
    spread = np.where(is_crossed[:, 0], np.nan, curves.spread * times[:, 0])
    changed = {
        "training": training,
        "rival": rival,
        "baseline": baseline[:, 0],
        "noise": noise,
        "spread": spread,
    }
    return curves._replace(octave=octave, loss=loss, **changed), future


class Own:
    """Draws from our own learners' pilots."""

    def __init__(self, pilots):
        # A simulation says less of real data than real data does.
        weights = np.array([0.25 if each[0].startswith("simulation") else 1 for each in pilots])
        self.chances, curves, futures = weights / weights.sum(), [], []
        for _, scale, curve, signals, truth in pilots:
            if scale.unit == "score":
                shares = Unexplained(RMSE, signals.baseline)
                scale, signals = shares.SCALE, shares.signals(signals)
                curve, truth = shares.of(curve), shares.of(truth)
            curves.append(as_curves(scale, curve, signals)[0])
            ahead = np.interp(
                curves[-1].octave[0, -1] + OCTAVES,
                np.log2(truth.instances),
                truth.values,
                right=np.nan,
            )
            futures.append(scale.most - ahead if scale.rising else ahead)
        self.curves, self.future = (
            Curves._make(map(np.concatenate, zip(*curves, strict=True))),
            np.array(futures),
        )

    def draw(self, count, random):
        rows = random.choice(len(self.future), count, p=self.chances)
        curves = Curves._make(each[rows] for each in self.curves)
        times = np.exp(random.normal(0, 0.15, (count, 1)))
        scaled = {it: getattr(curves, it) * times for it in ("loss", "training", "rival")}
        octave = curves.octave + random.normal(0, 0.5, (count, 1))
        return curves._replace(
            octave=octave, noise=curves.noise * times[:, 0], **scaled
        ), self.future[rows] * times


def with_signals_hidden(curves, random):
    """A third of the curves keep no signal, and the others lose some, so that each is optional."""
    count = len(curves.loss)
    kept = random.choice([0, 0.5, 0.95], count)
    hidden = {}
    for name in "training", "rival", "spread", "classes", "baseline", "family":
        known = getattr(curves, name)
        hidden[name] = np.where(
            random.random(count) < kept, known.T, -1 if name == "family" else np.nan
        ).T
    return curves._replace(is_rate=curves.is_rate & (random.random(count) < 0.95), **hidden)

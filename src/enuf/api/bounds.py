"""`enuf.bounds`: what theory says about a number of bins and instances, before there is data."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Unpack

import numpy as np

from enuf.api import verb_options as groups
from enuf.api.verb import settle, verb
from enuf.base.errors import UsageError, check_choice, check_whole
from enuf.base.parsing import metric_and_value, number, whole
from enuf.report.bounds import Bounds, Case, Outcome
from enuf.theory import empty
from enuf.theory.distributions import Bins, check_between, peaked
from enuf.theory.guarantees import error_bound, printed_majority_bound
from enuf.theory.inverse import MOST_INSTANCES, instances_needed
from enuf.theory.mode import ModeLearner
from enuf.theory.noise import noisy_error
from enuf.theory.simulation import Simulation, simulate
from enuf.theory.slots import instances_per_slot, slots

MOST_VALUES = 10**6
MOST_SLOTS = 10**18
MOST_SIMULATED = 10**7
METRICS = ("empty_bins", "error")

Curve = Callable[[int], float]


@verb
def bounds(**given: Unpack[groups.BoundsOptions]) -> Bounds:
    """The empty-bin mass and error at this size, and the sizes that reach a target.

    In each bin the likeliest value has probability `q`, and the others share the rest evenly.
    `noise` is the share of training labels that are wrong. `skew` is (c, beta): a share beta of
    the bins holds all but c of the probability. `target` may set "empty_bins", by default 5%, and
    "error", by default one point above the floor. `simulations` checks the exact values on that
    many drawn training sets, where a share `burstiness` of instances repeats within documents.
    """
    options = settle(given, groups.BoundsOptions, "bounds")
    bins, instances = whole("bins", options["bins"]), whole("instances", options["instances"])
    values, q = whole("values", options["values"]), number("q", options["q"])
    noise, burstiness = (
        number("noise", options["noise"]),
        number("burstiness", options["burstiness"]),
    )
    zipf, skew, simulations = options["zipf"], options["skew"], options["simulations"]
    printed, seed, target = options["printed"], options["seed"], options["target"] or {}
    if not isinstance(target, Mapping):
        target = dict(map(metric_and_value, [target] if isinstance(target, str) else target))
    check_whole("bins", bins, 1, MOST_INSTANCES)
    check_whole("instances", instances, 0, MOST_INSTANCES)
    check_whole("values", values, 2, min(MOST_VALUES, MOST_SLOTS // bins))
    if skew is not None and len(skew) != 2:
        raise UsageError("skew must be two numbers, c and beta")
    if simulations:
        check_whole("simulations", simulations, 2, 10_000)
        if max(bins, instances) > MOST_SIMULATED:
            raise UsageError(f"simulations take at most {MOST_SIMULATED:,} bins and instances")
    elif burstiness:
        raise UsageError("burstiness has no formula, so it needs simulations")
    truth = peaked(q, values)
    floor = round(1 - q, 14)  # so that a target of 0.1 is at the floor of q = 0.9, not above it
    margin = min(0.01, max((q - 1 / values) / 10, 1e-9))  # less where a guess is nearly as good
    goal = {"empty_bins": 0.05, "error": round(floor + margin, 12), **target}
    for metric, value in goal.items():
        check_choice("a target's metric", metric, METRICS)
        check_between(f"the target for {metric}", value, 0, 1)

    def outcome(metric: str, curve: Curve) -> Outcome:
        # A curve only approaches its limit, though rounding lets it arrive.
        limit = floor if metric == "error" else 0
        settles = goal[metric] > limit or curve(1) <= goal[metric]
        return Outcome(curve(instances), instances_needed(curve, goal[metric]) if settles else None)

    def case(mass: Curve, errors: list[Curve], simulated: Simulation | None = None) -> Case:
        error, *clean = (outcome("error", curve) for curve in errors)
        return Case(outcome("empty_bins", mass), error, clean[0] if clean else None, simulated)

    noises = [noise, 0.0] if noise else [0.0]
    learners = [ModeLearner(truth, each) for each in noises]

    def exact(shape: Bins, exponent: float) -> Case:
        simulated = None
        if simulations:
            p = np.arange(1.0, bins + 1) ** -exponent
            simulated = simulate(
                p / p.sum(), truth, instances,
                runs=simulations, noise=noise, burstiness=burstiness, seed=seed,
            )  # fmt: skip
        errors: list[Curve] = [partial(learner.error, shape) for learner in learners]
        return case(partial(empty.empty_mass, shape), errors, simulated)

    def bounded(mass: Curve) -> Case:
        def error(m: int, noise: float) -> float:
            return error_bound(bins, m, floor, values, noise=noise, empty=mass(m))

        return case(mass, [partial(error, noise=each) for each in noises])

    def as_printed(mass: Curve) -> Case:
        return case(mass, [lambda _: printed_majority_bound(q)])

    zipf_bins = Bins.zipf(bins, zipf)
    cases = {"any": bounded(partial(empty.empty_bound, bins))}
    if skew:
        cases["skewed"] = bounded(lambda m: empty.skewed_bound(bins, m, *skew))
    if printed:
        cases["printed_any"] = as_printed(partial(empty.printed_empty_bound, bins))
    if printed and skew:
        cases["printed_skewed"] = as_printed(lambda m: empty.printed_skewed_bound(bins, m, *skew))
    cases = {"uniform": exact(Bins.uniform(bins), 0), "zipf": exact(zipf_bins, zipf), **cases}
    return Bounds(
        bins=bins,
        values=values,
        instances=instances,
        slots=slots(bins, values),
        instances_per_bin=instances / bins,
        instances_per_slot=instances_per_slot(instances, bins, values),
        q=q,
        zipf=zipf,
        noise=noise,
        burstiness=burstiness,
        floor=floor,
        floor_on_noisy_labels=noisy_error(floor, noise, values),
        target=goal,
        cases=cases,
    )

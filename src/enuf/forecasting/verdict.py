"""A forecast in plain sentences."""

from collections.abc import Iterator

from enuf.forecasting.results import Answer, MetricForecast, Plan, Target

_SAVING = 0.85


def put_in_words(
    forecast: Answer, remarks: tuple[str, ...] = (), model: str = ""
) -> tuple[str, ...]:
    target, plan = forecast.target, forecast.plan
    if plan is None:
        sentences = [f"Too little data to forecast from: {forecast.instances:,} {forecast.noun}."]
        if target and target.verdict == "reached":
            sentences.insert(0, _target(forecast, target))
        return tuple(sentences)
    sentences = [_target(forecast, target)] if target else []
    sentences += [_outlook(forecast, forecast.metrics[plan.metric], model), *remarks]
    return (*sentences, *_plan(forecast, plan))


def rounded(amount: float) -> str:
    """A forecast size, to as many figures as it deserves: 840, 52,000, 1.3 million."""
    amount = float(f"{amount:.2g}")
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if amount >= size:
            return f"{amount / size:,g} {word}"
    return f"{amount:,.0f}"


def _outlook(forecast: Answer, metric: MetricForecast, model: str) -> str:
    ahead = min(metric.forecast, key=lambda each: max(each.factor / 10, 10 / each.factor))
    label, show = metric.label, metric.show
    now, then = show(metric.now), show(ahead.value)
    if metric.unit == "bits":
        label, show = "perplexity", lambda value: f"{2**value:,.{int(value < 6.64)}f}"
        now, then = f"{show(metric.now)} ({now})", f"{show(ahead.value)} ({then})"
    ends = show(metric.now_low), show(metric.now_high)
    sure = f", likely {ends[0]} to {ends[1]}" if ends[0] != ends[1] else ""
    size, more = f"today's {forecast.instances:,}", "as many"
    if metric.stops_at:
        size, more = f"{metric.stops_at:,}", size
    return (
        f"With {size} {forecast.noun}, {model and f'{model}, and its '}{label} is {now}{sure}. "
        f"With {round(ahead.factor, 1):,.7g} times {more}, expect {then}, "
        f"likely {show(ahead.low)} to {show(ahead.high)}."
    )


def _target(forecast: Answer, target: Target) -> str:
    metric, noun = forecast.metrics[target.plotted_on], forecast.noun
    goal = f"{target.metric} {target.value:,g}"
    if target.metric != "perplexity":
        label = metric.label if target.metric == target.plotted_on else target.metric
        goal = f"{label} {metric.show(target.value).replace('.0%', '%')}"
    if target.verdict == "reached" and target.chance_now and target.sure != forecast.instances:
        return (
            f"Probably reached: the chance that today's model meets the target of {goal} is "
            f"{target.chance_now:.0%}. {_surer(target, noun)}"
        )
    if target.verdict == "reached":
        return f"Already reached: the target of {goal} needs no more data."
    if (
        target.verdict == "unreachable"
        and forecast.floor
        and forecast.floor.low == forecast.floor.high
    ):
        return (
            f"More data will not reach the target of {goal}: it is below the floor of "
            f"{metric.show(forecast.floor.low)}."
        )
    if target.verdict == "unreachable" and forecast.floor:
        return (
            f"More data will not reach the target of {goal}: with these features (bins), error "
            f"stays above {metric.show(forecast.floor.low)}. Better features are needed."
        )
    if target.instances is None and target.low and target.best_at:
        return (
            f"The target of {goal} is not in sight: the best chance is {target.best_chance:.0%}, "
            f"with about {rounded(target.best_at)} {noun}."
        )
    if target.instances is None:
        hope = "even 1,000 times the data is unlikely to be enough"
        return f"The target of {goal} is not in sight: {hope}."
    need = (
        f"about {rounded(target.instances)} {noun} in all for an even chance, "
        f"{target.instances / forecast.instances:,.1f} times today's"
    )
    if target.verdict == "unknown":
        return (
            f"The target of {goal} may be more than these features allow. If not, it needs {need}."
        )
    return f"The target of {goal} needs {need}. {_surer(target, noun)}"


def _surer(target: Target, noun: str) -> str:
    if target.sure or not (target.best_at and target.best_chance):
        return f"A 90% chance needs about {rounded(target.sure or 0)} {noun}."
    best = min(target.best_chance, 0.89)  # so that it does not round to the chance that it misses
    return f"The best chance in sight is {best:.0%}, with about {rounded(target.best_at)} {noun}."


def _plan(forecast: Answer, plan: Plan) -> Iterator[str]:
    metric, noun = forecast.metrics[plan.metric], forecast.noun
    if plan.price and plan.price_low is not None:
        most = (
            "or more" if plan.price_high is None else f"to {money(plan.price_high, plan.currency)}"
        )
        likely = f"{money(plan.price_low, plan.currency)} {most}"
        yield f"The extra {noun} cost about {money(plan.price, plan.currency)} (likely {likely})."
    if plan.chosen and forecast.target and forecast.target.instances:
        price = (
            "" if plan.price_chosen is None else f", for {money(plan.price_chosen, plan.currency)}"
        )
        if plan.chosen > _SAVING * (forecast.target.instances - forecast.instances):
            yield f"Choosing which {noun} to label would save little."
        else:
            yield (
                f"If enuf select chooses them from unlabelled ones, about {rounded(plan.chosen)} "
                f"more should do{price}."
            )
    gain = f"{plan.min_gain:,g}{' bits' if metric.unit == 'bits' else ''}"
    if metric.unit in ("rate", "percent"):
        points = round(plan.min_gain * (100 if metric.unit == "rate" else 1), 9)
        gain = f"{points:g} percentage point{'' if points == 1 else 's'}"
    if plan.plateau is None:
        yield f"Each doubling should gain more than {gain}, as far as can be forecast."
    elif plan.plateau <= forecast.instances:
        yield f"Doubling the data should gain less than {gain}."
    else:
        limit = f"{rounded(plan.plateau)} {noun}"
        yield f"Each doubling should gain more than {gain} up to about {limit}."
    if plan.collect and (forecast.target or plan.cost is not None):
        price = (
            ""
            if plan.collect_price is None
            else f", at a cost of {money(plan.collect_price, plan.currency)},"
        )
        yield f"Next, collect about {rounded(plan.collect)} more {noun}{price} and forecast again."


def money(price: float, currency: str | None = None) -> str:
    amount = f"{price:,.2f}" if price < 10 else rounded(price)
    return (
        f"{amount} {currency}" if currency and currency.isalpha() else f"{currency or ''}{amount}"
    )

"""What `enuf compare` prints."""

import math
import textwrap

from enuf.base.layout import aligned, printable
from enuf.forecasting.comparing.estimators import Comparison, EstimatorScore
from enuf.forecasting.crossover import Advice
from enuf.forecasting.verdict import rounded


def describe_comparison(comparison: Comparison, width: int = 100) -> str:
    how = f"{comparison.folds} folds of" if comparison.folds else "a test set of"
    title = (
        f"Perplexity on {how} {comparison.tokens:,} tokens in {comparison.documents:,} documents; "
        f"{comparison.oov / comparison.tokens:.2%} are unknown words"
    )
    head = [
        "estimator",
        "order",
        "all",
        "known",
        "fair",
        "documents, 10%-90%",
        "above the best (90%)",
    ]
    rows = [_row(each, each is comparison.best) for each in comparison.results]
    key = 'Ranked by "fair", in which every estimator gives new words the same share.'
    differ = any(each.perplexity_fair != each.perplexity for each in comparison.results)
    parts = [f"{title}\n{key}" if differ else title, aligned([head, *rows])]
    if comparison.advice:
        parts += [
            f"As the data grows, with {comparison.best.estimator}:",
            describe_advice(comparison.advice, width),
        ]
    return "\n\n".join(parts)


def _row(each: EstimatorScore, is_best: bool) -> list[str]:
    if each.zeros:
        behind = f"{100 * each.zeros:.3g}% of tokens get zero"
    elif is_best:
        behind = "best"
    else:
        low, high = (
            f"{100 * bound:,.{1 if each.behind < 1 else 0}f}" for bound in (each.low, each.high)
        )
        behind = f"{each.behind:+,.{1 if each.behind < 1 else 0}%} ({low} to {high})"
    spread = " to ".join(_perplexity(bound, 0) for bound in each.spread)
    numbers = [
        _perplexity(n, 2) for n in (each.perplexity, each.perplexity_known, each.perplexity_fair)
    ]
    return [each.estimator, str(each.order), *numbers, spread, behind]


def _perplexity(number: float, decimals: int) -> str:
    return "infinite" if math.isinf(number) else f"{number:,.{max(decimals, int(number < 100))}f}"


def describe_advice(advice: Advice, width: int = 100) -> str:
    show = "{:.2%}".format if advice.unit == "rate" else "{:.3f}".format
    ahead = advice.candidates[0].forecast
    rows = [
        [advice.metric.replace("_", " "), "now", *(f"{each.factor:,g}x" for each in ahead)],
        ["", f"{advice.instances:,}", *(rounded(each.instances) for each in ahead)],
        *(
            [each.name, show(each.now), *(show(later.value) for later in each.forecast)]
            for each in advice.candidates
        ),
    ]
    verdict = [textwrap.fill(sentence, width) for sentence in advice.verdict]
    return printable("\n".join([*verdict, "", aligned(rows)]))

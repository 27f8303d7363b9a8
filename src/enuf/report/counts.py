"""What `enuf counts` prints."""

from enuf.base.layout import aligned
from enuf.counting.summary import AdjustedCounts, CountSummary

_SHOWN = range(1, 6)


def describe_counts(summary: CountSummary) -> str:
    rows = [
        [
            str(each.order),
            f"{each.instances:,}",
            f"{each.observed:,}",
            _whole(each.possible),
            *(f"{each.frequencies.get(r, 0):,}" for r in _SHOWN),
        ]
        for each in summary.orders
    ]
    head = ["order", "instances", "observed", "possible", *(f"N{r}" for r in _SHOWN)]
    parts = [
        f"{summary.instances:,} tokens, with a vocabulary of {summary.vocab_size:,}",
        aligned([head, *rows]),
    ]
    if summary.r_star and summary.r_star.estimators:
        parts += _adjusted(summary.r_star, len(summary.orders))
    return "\n\n".join(parts)


def _adjusted(table: AdjustedCounts, order: int) -> list[str]:
    title = f"r*, the adjusted count of {order}-grams seen r times in {table.instances:,} tokens"
    rows = [["r", *map(str, range(len(table.n_r)))], ["N_r", *map(_whole, table.n_r)]]
    columns = table.estimators
    if table.held_out:
        title += f", beside {table.held_out:,} held out"
        columns = {"held-out truth": table.truth, **columns}
    rows += [[name, *map(_count, cells)] for name, cells in columns.items()]
    return [title, aligned(rows)]


def _whole(number: float) -> str:
    return f"{number:,.0f}" if number < 1e7 else f"{number:.1e}"


def _count(r_star: float | None) -> str:
    if r_star is None:
        return "-"
    return f"{r_star:.1e}" if 0 < r_star < 0.001 else f"{r_star:.3f}"

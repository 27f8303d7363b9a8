"""What the commands say about a model."""

from collections.abc import Mapping
from typing import Any

from enuf.models.ngram.info import TOLERANCE, Info


def describe_sizes(sizes: tuple[int, ...]) -> str:
    return f"order {len(sizes)}, {sum(sizes):,} n-grams"


def describe_info(info: Info) -> str:
    context = f"after {info.worst_context!r}" if info.worst_context else "of the unigrams"
    wrong = f"{info.unnormalised_contexts:,} of {info.contexts:,} contexts do not"
    sums = f"all {info.contexts:,} contexts" if info.normalised else wrong
    facts = {
        "order": info.order,
        **{f"{n}-grams": size for n, size in enumerate(info.ngrams, 1)},
        "memory": f"{info.bytes / 1e6:,.1f} MB",
        **info.tokenizer,
        **(info.training or {"training": "not recorded in ARPA"}),
        "sums": f"{sums} sum to 1 within {TOLERANCE:g}",
        "worst sum": f"{info.worst_sum:.7f}, {context}",
    }
    return describe_facts(facts)


def describe_facts(facts: Mapping[str, Any]) -> str:
    """A line for each fact, and for each item of a list of mappings."""
    width, lines = max(map(len, facts)) + 2, []
    for name, value in facts.items():
        nested = isinstance(value, list) and any(isinstance(item, Mapping) for item in value)
        for number, item in enumerate(value if nested else [value]):
            label = name.replace("_", " ") * (number == 0)
            lines.append(f"{label:{width}}{f'{number + 1}: ' * nested}{_plain(item)}")
    return "\n".join(lines)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    if isinstance(value, Mapping):
        flat = ((name, item) for name, item in value.items() if name != "parameters")
        return ", ".join(f"{name.replace('_', ' ')} {_plain(item)}" for name, item in flat) or "-"
    if isinstance(value, list | tuple):
        return " ".join(map(_plain, value)) or "-"
    return str(value)

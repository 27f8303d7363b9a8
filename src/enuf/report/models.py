"""What the commands say about a model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from enuf.base.files import PathName
from enuf.models.ngram.info import TOLERANCE, Info
from enuf.models.ngram.model import Model
from enuf.models.ngram.text_model import TextModel

if TYPE_CHECKING:
    from enuf.models.ngram.mixture import Mixture


Summary = tuple[Mapping[str, Any], str]
"""What a command says of the model that it wrote: as JSON, and in words."""


def trained(model: Any, output: PathName) -> Summary:
    if not isinstance(model, TextModel):
        facts = model.info()
        made = (
            "{values:,} labels and {bins:,} bins"
            if "bins" in facts
            else "the learner {learner}, for {learns},"
        )
        return facts, f"{output}: {made.format(**facts)} from {facts['instances']:,} instances"
    facts, words = converted(model, output)
    training = cast(Model, model).training
    return {**facts, **training}, f"{words} from {training['instances']:,} tokens"


def converted(model: Any, output: PathName) -> Summary:
    facts = {"order": model.order, "ngrams": model.sizes}
    return facts, f"{output}: order {model.order}, {sum(model.sizes):,} n-grams"


def pruned(model: Any, output: PathName) -> Summary:
    (facts, words), how = converted(model, output), model.training.get("entropy_pruning")
    return ({**facts, **how}, f"{words} of {how['ngrams_before']:,}") if how else (facts, words)


def mixed(mixture: "Mixture", names: Sequence[PathName], output: PathName) -> Summary:
    order, words, weights = mixture.order, len(mixture.vocabulary), mixture.weights
    lines = [f"  {weight:.4f}  {name}" for weight, name in zip(weights, names, strict=True)]
    text = "\n".join([f"{output}: order {order}, {words:,} words", *lines])
    return {"order": order, "words": words, "weights": weights}, text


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

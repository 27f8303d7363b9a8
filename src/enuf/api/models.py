"""The verbs that take a model, or its file: `convert`, `info`, `prune`, `generate` and `mix`."""

import math
from collections.abc import Sequence
from typing import Any

from enuf.api.load import backoff_model, retokenized, text_model
from enuf.base.errors import UsageError
from enuf.base.files import PathName, check_output
from enuf.base.work import Progress, working
from enuf.data.inputs import Input, Reading
from enuf.data.text.tokenizer import ABSENT, Tokenizer
from enuf.models.ngram.info import Info
from enuf.models.ngram.mixture import Mixture
from enuf.models.ngram.model import Model, model_format
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.prune import check_target

Given = TextModel | PathName


def convert(
    model: Given,
    *,
    output: PathName,
    tokenize: Any = None,
    lower: bool | None = None,
    sentences: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Write a model in the format that the output's name asks for.

    Another tool's ARPA does not say how text is tokenized. The output remembers these options.
    """
    _check_output(output, [model])
    with working(threads, progress):
        converted = retokenized(backoff_model(model, encoding), tokenize, lower, sentences)
        converted.save(output)
    return converted


def info(model: Given, *, threads: int | None = None, progress: Progress | None = None) -> Info:
    """A model's sizes, how it was made, and whether each context sums to 1."""
    with working(threads, progress):
        return backoff_model(model).info()


def prune(
    model: Given,
    *,
    output: PathName | None = None,
    threshold: float | None = None,
    size: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Drop the n-grams that raise perplexity by less than the fraction `threshold` (1e-8 unless
    told), or keep the best `size`, unigrams included."""
    check_target(threshold, size)
    _check_output(output, [model])
    with working(threads, progress):
        pruned = backoff_model(model).prune(threshold=threshold, size=size)
        if output is not None:
            pruned.save(output)
    return pruned


def generate(model: Given, count: int = 1, **options: Any) -> list[str]:
    """Sample sentences. The same `seed` gives the same ones.

    Each starts with `prefix` and ends at </s> or after `max_tokens`. Words are drawn in proportion
    to p ** (1 / `temperature`), from the `top_k` likeliest. A temperature of 0 takes the likeliest.
    """
    return backoff_model(model).generate(count, **options)


def mix(
    *models: Given,
    output: PathName | None = None,
    weights: Sequence[float] | None = None,
    tune: Input | None = None,
    tokenize: Any = None,
    lower: bool | None = None,
    sentences: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Mixture:
    """Interpolate models, with these weights, with those that suit the text `tune`, or evenly.

    The result is the exact mixture. `output` and its `save` write one merged back-off model.
    """
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    if len(models) < 2:
        raise UsageError("give at least two models to mix")
    if weights is not None and tune is not None:
        raise UsageError("give weights or text to tune them on, not both")
    weights = [1.0] * len(models) if weights is None else list(weights)
    if len(weights) != len(models) or min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise UsageError(f"give {len(models)} weights, none of them negative and not all 0")
    _check_output(output, [*models, tune])
    with working(threads, progress):
        loaded = [retokenized(text_model(model), tokenize, lower, sentences) for model in models]
        shares = [float(weight / sum(weights)) for weight in weights]
        mixture = Mixture.of(loaded, shares, _common_tokenizer(loaded))
        if tune is not None:
            mixture = mixture.tuned([tune], Reading(mixture.tokenizer, **reading))
        if output is not None:
            mixture.save(output)
    return mixture


def _check_output(output: PathName | None, inputs: Sequence[object]) -> None:
    if output is not None:
        model_format(output)
        check_output(output, inputs)


def _common_tokenizer(models: Sequence[TextModel]) -> Tokenizer:
    """A model from ARPA, which has no say, takes the others' tokenizer."""
    said = [m.tokenizer for m in models if getattr(m, "training", 1) or m.tokenizer != Tokenizer()]
    if len({(each.tokenize, each.lower, each.checksum) for each in said}) > 1:
        raise UsageError(
            "the models cut text into tokens in different ways; "
            "if their tokens do agree, say how with --tokenize and --lower or --no-lower"
        )
    return min(said, key=lambda each: each.definition.startswith(ABSENT), default=Tokenizer())

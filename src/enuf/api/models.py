"""The verbs that take a model, or its file: `convert`, `info`, `prune`, `generate` and `mix`."""

import math
from collections.abc import Sequence
from itertools import combinations, starmap
from typing import Any, Unpack

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.load import backoff_model, opened, retokenized, text_model
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import UsageError
from enuf.base.files import PathName, check_output
from enuf.data.inputs import Reading, paths_or_texts
from enuf.data.text.subwords import same_checksum
from enuf.data.text.tokenizer import ABSENT, Tokenizer
from enuf.models.ngram.info import Info
from enuf.models.ngram.mixture import Mixture
from enuf.models.ngram.model import Model, model_format
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.prune import check_target

Given = TextModel | PathName


@verb
def convert(model: Given, **given: Unpack[groups.ConvertOptions]) -> Model:
    """Write a model in the format that the output's name asks for.

    Another tool's ARPA does not say how text is tokenized. The output remembers these options.
    """
    options = settle(given, groups.ConvertOptions, "convert")
    if options["output"] is None:
        raise UsageError("name the model to write, with output")
    _check_output(options["output"], [model])
    converted = retokenized(backoff_model(model, options["encoding"]), options)
    converted.save(options["output"])
    return converted


@verb
def info(model: Any, **_: Unpack[shared.Work]) -> Info | dict[str, Any]:
    """A model's sizes and how it was made; for a back-off model, whether each context sums to 1."""
    model = opened(model)
    described: Info | dict[str, Any] = (
        model.merged() if isinstance(model, Mixture) else model
    ).info()
    return described


@verb
def prune(model: Given, **given: Unpack[groups.PruneOptions]) -> Model:
    """Drop the n-grams that matter least, by a `threshold` or down to a `size`."""
    options = settle(given, groups.PruneOptions, "prune")
    check_target(options["threshold"], options["size"])
    _check_output(options["output"], [model])
    pruned = backoff_model(model).prune(threshold=options["threshold"], size=options["size"])
    if options["output"] is not None:
        pruned.save(options["output"])
    return pruned


@verb
def generate(model: Given, count: int = 1, **given: Unpack[groups.GenerateOptions]) -> list[str]:
    """Sample sentences. The same `seed` gives the same ones.

    Each starts with `prefix` and ends at </s> or after `max_tokens`. Words are drawn in proportion
    to p ** (1 / `temperature`), from the `top_k` likeliest. A temperature of 0 takes the likeliest.
    """
    options = settle(given, groups.GenerateOptions, "generate")
    made = retokenized(backoff_model(model), options).sample(
        count, **pick(options, groups.Sampling)
    )
    if options["output"] is None:
        return list(made)
    options["output"](made)
    return []


@verb
def mix(*models: Given, **given: Unpack[groups.MixOptions]) -> Mixture:
    """Interpolate models, with these weights, with those that suit the text `tune`, or evenly.

    The result is the exact mixture. `output` and its `save` write one merged back-off model.
    """
    if "tune" not in given:
        settle(given, groups.Mixing, "mixing with no text to tune on")
    options = settle(given, groups.MixOptions, "mix")
    tune, output = paths_or_texts(options["tune"]), options["output"]
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    if len(models) < 2:
        raise UsageError("give at least two models to mix")
    if options["weights"] is not None and tune is not None:
        raise UsageError("give weights or text to tune them on, not both")
    weights = [1.0] * len(models) if options["weights"] is None else list(options["weights"])
    if len(weights) != len(models) or min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise UsageError(f"give {len(models)} weights, none of them negative and not all 0")
    _check_output(output, [*models, tune])
    loaded = [retokenized(text_model(model), options) for model in models]
    shares = [float(weight / sum(weights)) for weight in weights]
    mixture = Mixture.of(loaded, shares, _common_tokenizer(loaded))
    if tune is not None:
        reading = Reading(mixture.tokenizer, **pick(options, shared.TextFiles))
        mixture = mixture.tuned([tune], reading)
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
    checksums = [each.checksum for each in said]
    ways = {(each.tokenize, each.lower) for each in said}
    if len(ways) > 1 or not all(starmap(same_checksum, combinations(checksums, 2))):
        raise UsageError(
            "the models cut text into tokens in different ways; "
            "if their tokens do agree, say how with --tokenize and --lower or --no-lower"
        )
    return min(said, key=lambda each: each.definition.startswith(ABSENT), default=Tokenizer())

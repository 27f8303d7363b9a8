"""The verbs that take a model, or its file: `convert`, `info`, `prune`, `generate` and `mix`."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, starmap
from typing import Any, Unpack

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.load import backoff_model, opened, retokenized, text_model
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import UsageError
from enuf.base.files import PathName, check_output, display_name
from enuf.base.parsing import byte_count, whole
from enuf.data.inputs import Reading, paths_or_texts
from enuf.data.text.spans import Spans
from enuf.data.text.subwords import same_checksum
from enuf.data.text.tokenizer import ABSENT, Tokenizer
from enuf.data.text.word_lists import read_vocabulary
from enuf.models.ngram.compact_model import CompactModel, check_name
from enuf.models.ngram.editing import (
    NO_UNKNOWN,
    check_unknown,
    with_order,
    with_unknown,
    with_words,
)
from enuf.models.ngram.info import Info
from enuf.models.ngram.mixture import Mixture
from enuf.models.ngram.model import Model, model_format
from enuf.models.ngram.packed_model import PackedModel
from enuf.models.ngram.sizing import pruned_to_bytes
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.prune import check_target

Given = TextModel | PathName


@verb
def convert(model: Given, **given: Unpack[groups.ConvertOptions]) -> Model | PackedModel:
    """Write a model in the format that the output's name asks for, or as a `compact` one.

    Another tool's file does not say how text is tokenized. The output remembers these options.
    """
    options = settle(given, groups.ConvertOptions, "convert")
    if options["output"] is None:
        raise UsageError("name the model to write, with output")
    converted = _finished(_edited(model, options), options)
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
def prune(model: Given, **given: Unpack[groups.PruneOptions]) -> Model | PackedModel:
    """Drop the n-grams that matter least, by a `threshold` or down to a `size`.

    A size such as "5MB" is that of the output, or of an .enuf file if there is none.
    """
    options = settle(given, groups.PruneOptions, "prune")
    threshold, (size, in_bytes) = options["threshold"], _size(options["size"])
    check_target(threshold, size)
    edited = _edited(model, options)
    if size and in_bytes:
        name = options["output"] or "model.enuf"
        pruned = pruned_to_bytes(edited, size, name, partial(_finished, options=options))
    elif given.keys() & {"threshold", "size"} or not given.keys() & {"vocab", "order"}:
        pruned = _finished(edited.prune(threshold=threshold, size=size), options)
    else:
        pruned = _finished(edited, options)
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
    check_unknown(unk := options["unk"])
    loaded = [
        retokenized(with_unknown(backoff_model(it), unk) if unk else text_model(it), options)
        for it in models
    ]
    shares = [float(weight / sum(weights)) for weight in weights]
    mixture = Mixture.of(loaded, shares, _common_tokenizer(loaded))
    if tune is not None:
        reading = Reading(mixture.tokenizer, **pick(options, shared.TextFiles))
        mixture = mixture.tuned([tune], reading)
    if output is not None:
        mixture.save(output)
    return mixture


def _size(given: int | str | None) -> tuple[int | None, bool]:
    """A size to prune to, and whether it is in bytes."""
    if not isinstance(given, str):
        return given, False
    if given.strip().upper().endswith("B") and byte_count(given):
        return byte_count(given), True
    with suppress(UsageError):
        return whole("size", given), False
    raise UsageError(f"size must be a number of n-grams, or of bytes such as 5MB, not {given!r}")


def _edited(given: Given, options: Mapping[str, Any]) -> Model:
    """The model with the order, words and unknown word that are asked for."""
    output, listed, unk = options["output"], options["vocab"], options["unk"]
    check_unknown(unk)
    _check_output(output, [given, listed], compact=options["compact"])
    encoding = options.get("encoding", "utf-8")
    model = retokenized(text_model(given, encoding), options)
    if isinstance(model, PackedModel):
        model = model.unpacked(spelt=listed is None)  # the list can name words that the file lacks
    model = backoff_model(model)
    if options["order"] is not None:
        model = with_order(model, options["order"])
    if listed is not None:
        words = read_vocabulary(listed, Reading(model.tokenizer, encoding=encoding))
        words.add(Spans.of([unk.encode()] if unk and unk != NO_UNKNOWN else []))
        name = display_name(listed) if isinstance(listed, str | os.PathLike) else "vocab"
        model = with_words(model, words, name)
    return with_unknown(model, unk) if unk else model


def _finished(model: Model, options: Mapping[str, Any]) -> Model | PackedModel:
    return CompactModel.of(model) if options["compact"] else model


def _check_output(output: PathName | None, inputs: Sequence[object], compact: bool = False) -> None:
    if output is not None:
        (check_name if compact else model_format)(output)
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

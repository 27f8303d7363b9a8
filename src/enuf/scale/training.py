"""Text of any size to a model: in memory where it fits, and otherwise in parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from enuf.base.arrays import Array, Integers, offset_type, offsets_of
from enuf.base.container import Streamed, read_container
from enuf.base.files import COMPRESSIONS, PathName, open_output
from enuf.base.work import report, working
from enuf.counting.ngrams.count import possible_values
from enuf.data.inputs import Input
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Estimator
from enuf.models.formats.arpa_writer import write_arpa
from enuf.models.ngram.class_model import ClassModel
from enuf.models.ngram.model import Model, model_format, write_ngrams
from enuf.models.ngram.training import Recipe, train_counts, train_text, training_facts
from enuf.models.trie.build import by_order
from enuf.models.trie.trie import Trie
from enuf.scale.counting import count_in_parts
from enuf.scale.job import Job
from enuf.scale.mapped import releasing
from enuf.scale.scratch import Scratch, check_room
from enuf.scale.smoothing import smooth_in_parts
from enuf.scale.spilling import Spilled
from enuf.scale.spool import ListedSpool
from enuf.scale.suffix_sums import complete_in_parts


def train_within(
    job: Job, estimator: Estimator, prune: Sequence[int], held_out: Input | None, seed: int
) -> Model | ClassModel:
    """Train, and write the job's output."""
    weight = 3 if estimator.needs_held_out else 2 if estimator.reads_coarser else 1
    if not job.fits(weight, only_in_memory(estimator, job.recipe, listed=job.listed)):
        assert isinstance(estimator, Discounting)
        with job.spilled() as spilled:
            return train_in_parts(spilled, job.recipe, estimator, prune, job.output)
    with working(job.threads()):
        model = (
            train_counts(job.inputs, job.recipe, estimator, prune, held_out)
            if job.listed
            else train_text(job.inputs, job.recipe, estimator, prune, held_out, seed)
        )
        if job.output is not None:
            model.save(job.output)
    return replace(model, notices=(*job.notices, *model.notices))


def only_in_memory(
    estimator: Estimator | None, recipe: Recipe, *, listed: bool = False
) -> str | None:
    """Why this cannot run in parts, if it cannot."""
    if estimator and not _smooths_in_parts(estimator):
        others = "kneser-ney, witten-bell, absolute and katz"
        return f"{estimator.name} works only in memory (unlike {others})"
    if recipe.classes is not None:
        return "a model with classes is built only in memory"
    if listed and (recipe.min_count > 1 or recipe.max_vocab is not None):
        return "rare words are dropped from count files only in memory (unlike with --vocab)"
    return None


def _smooths_in_parts(estimator: Estimator) -> bool:
    """The parts never call `counted` or `shares`, so a user's subclass must run in memory."""
    return (
        isinstance(estimator, Discounting) and estimator.built_in and not estimator.needs_held_out
    )


def train_in_parts(
    spilled: Spilled,
    recipe: Recipe,
    estimator: Discounting,
    prune: Sequence[int],
    output: PathName | None,
) -> Model:
    """The model is mapped from a file, and none of it is resident yet."""
    workers, scratch, spool = spilled.workers, spilled.scratch, spilled.spool
    words, tokenizer = spilled.vocabulary, recipe.reading.tokenizer
    values, instances = possible_values(spool.words, recipe.vocab_size), spool.total
    levels = count_in_parts(workers, scratch, spool)
    if isinstance(spool, ListedSpool):
        instances = complete_in_parts(workers, scratch, levels)
    smoothed = smooth_in_parts(workers, scratch, levels, estimator.pruned(prune), prune, values)
    facts = training_facts(estimator, instances, spool.documents, values, prune)
    facts["parameters"] = [found.parameters for _, found in smoothed]
    arrays = _trie_arrays(scratch, [edges for edges, _ in smoothed], prune)
    arpa = output if output is not None and model_format(output) == ".arpa" else None
    with scratch.local_file() as passing:
        path = passing if output is None or arpa else output
        _check_room(path, sum(array.size * array.dtype.itemsize for array in arrays.values()))
        write_ngrams(path, arrays, words, tokenizer, facts)
        mapped = read_container(path, verify=False).arrays
        trie = Trie(**{name: mapped[name] for name in arrays})
        if arpa:
            if Path(arpa).suffix not in COMPRESSIONS:  # a line has a number, and a letter a word
                _check_room(arpa, int(np.diff(trie.orders) @ (12 + 2 * np.arange(trie.order))))
            with open_output(arpa) as file:
                write_arpa(releasing(file, trie.value), trie, words, tokenizer)
    said = by_order([found.notice for _, found in smoothed])
    return Model(trie, words, tokenizer, facts, (*spilled.notices, *said))


def _check_room(path: PathName, size: float) -> None:
    if not Path(path).exists() or Path(path).is_file():
        check_room(Path(path).resolve().parent, size, "the model", "prune it, or make room")


def _trie_arrays(
    scratch: Scratch, edges: list[Integers], prune: Sequence[int]
) -> dict[str, Array | Streamed]:
    """The shards of each order, end to end, are the model's arrays."""
    orders = offsets_of(np.array([each[-1] for each in edges]))
    shards = [(depth, shard) for depth, each in enumerate(edges) for shard in range(len(each) - 1)]
    finer = [(depth, shard) for depth, shard in shards if depth]

    def log10() -> Iterator[Array]:
        for done, (depth, shard) in enumerate(shards):
            report("assembling", done / len(shards))
            yield scratch.read(f"log10{depth}", shard, np.float32)

    index = offset_type(orders[-1])
    start = (
        scratch.read(f"first{d}", s, np.uint32) + index(orders[d] + edges[d][s]) for d, s in finer
    )
    value = (
        scratch.read(f"{'pruned' if prune[d] else 'value'}{d}", s, np.uint32) for d, s in shards
    )
    backoff = (scratch.read(f"backoff{d}", s, np.float32) for d, s in finer)
    contexts, entries = int(orders[-2]), int(orders[-1])
    return {
        "orders": orders,
        "start": Streamed(np.dtype(index), contexts + 1, chain(start, [orders[-1:]])),
        "value": Streamed(np.dtype(np.uint32), entries, value),
        "log10": Streamed(np.dtype(np.float32), entries, log10()),
        "backoff": Streamed(np.dtype(np.float32), contexts, backoff),
    }

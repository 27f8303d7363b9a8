"""Text in memory to a model."""

from collections.abc import Callable, Sequence

from enuf.counting.ngrams import NgramInstances
from enuf.estimators.estimator import Estimator
from enuf.models.build import build_trie
from enuf.models.model import Model


def train_ngrams(
    read: Callable[[], NgramInstances],
    estimator: Estimator,
    prune: Sequence[int] = (),
    seed: int = 0,
) -> Model:
    """Train on the instances that `read` gives. No caller holds them, so they are freed early."""
    instances = read()
    estimator = estimator.tuned(instances, None, seed)
    counts = instances.count()
    vocabulary, tokenizer = instances.corpus.vocabulary, instances.corpus.tokenizer
    notices, documents = instances.corpus.notices, len(instances.corpus.documents) - 1
    del instances
    training = {
        "estimator": estimator.name,
        "instances": int(counts.levels[0].count.sum()),
        "documents": documents,
        "vocab_size": counts.values,
        "prune": list(prune),
    }
    trie, parameters, said = build_trie(counts, estimator, prune, consume=True)
    return Model(
        trie, vocabulary, tokenizer, training | {"parameters": parameters}, (*notices, *said)
    )

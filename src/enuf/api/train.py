"""`enuf.train`."""

from collections.abc import Iterable, Sequence

from enuf.base.errors import UsageError, check_whole
from enuf.base.files import PathName, check_output
from enuf.base.work import Progress, working
from enuf.counting.ngrams import MAX_ORDER, NgramInstances
from enuf.data.corpus import read_corpus, read_vocabulary
from enuf.data.sources import Input, Reading
from enuf.data.tokenizer import Tokenizer
from enuf.estimators.estimator import Estimator
from enuf.estimators.registry import find_estimator
from enuf.models.build import thresholds
from enuf.models.model import Model, model_format
from enuf.models.training import train_ngrams


def train(
    *inputs: Input,
    output: PathName | None = None,
    order: int = 3,
    estimator: str | Estimator = "kneser-ney",
    prune: Sequence[int] = (),
    vocab: PathName | Iterable[str] | None = None,
    vocab_size: int | None = None,
    min_count: int = 1,
    max_vocab: int | None = None,
    tokenize: str | None = None,
    lower: bool | None = None,
    sentences: str | None = None,
    format: str | None = None,
    field: str = "text",
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train an n-gram model on files, folders, or iterables of strings or token lists."""
    if not inputs:
        raise UsageError("give at least one input")
    check_whole("order", order, 1, MAX_ORDER)
    if vocab_size is not None:
        check_whole("vocab_size", vocab_size, 1, 10**15)
    prune, estimator = thresholds(prune, order), find_estimator(estimator)
    reading = Reading(Tokenizer().but(tokenize, lower, sentences), format, field, encoding)
    if output is not None:
        model_format(output)
        check_output(output, [*inputs, vocab])

    def read() -> NgramInstances:
        words = None if vocab is None else read_vocabulary(vocab, reading)
        corpus = read_corpus(inputs, reading, words).without_rare_words(min_count, max_vocab)
        return NgramInstances(corpus, order, vocab_size)

    with working(threads, progress):
        model = train_ngrams(read, estimator, prune, seed)
        if output is not None:
            model.save(output)
    return model

import numpy as np
import pytest


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A file of 120,000 generated words: enough for several runs in a budget of a few MB."""
    words = np.random.default_rng(0).zipf(1.3, (10_000, 12)) % 3000
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    np.savetxt(path, words, "w%d")
    return path


@pytest.fixture(scope="session")
def expected(corpus, tmp_path_factory):
    """The bytes of its model, built in memory."""
    import enuf

    path = tmp_path_factory.mktemp("expected") / "model.enuf"
    enuf.train(corpus, output=path)
    return path.read_bytes()

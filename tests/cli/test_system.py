import json

import numpy as np
import pytest


@pytest.fixture
def texts(tmp_path):
    """A word has its own tag, but only by seeing the word can that be known."""
    random = np.random.default_rng(0)
    for number in range(13):
        words = random.zipf(1.3, (40, 5)) % 1009
        lines = (" ".join(f"{word**2 % 1009}/{'ABC'[word % 3]}" for word in it) for it in words)
        (tmp_path / f"{number}.txt").write_text("\n".join(lines))
    return sorted(tmp_path.iterdir())


def test_it_measures_and_forecasts_on_a_test_set(cli, texts):
    done = cli("system", "tagger", "--train", *texts[1:], "--test", texts[0], "--at", 10, "--json")
    result = json.loads(done.out)
    assert result["low"] < result["accuracy"] < result["high"]
    assert (result["m"], result["L"], result["m:L"], result["cases"]) == (2400, 18, 2400 / 18, 200)
    error = result["forecast"]["metrics"]["error"]
    assert error["curve"][-1] == {"instances": 2400, "value": 1 - result["accuracy"]}
    assert error["forecast"][0]["value"] < error["now"]


def test_with_no_test_set_it_cross_validates(cli, texts):
    done = cli("system", "--train", *texts, "tagger", "--forecast")
    assert "2,600 (10-fold cross-validation)" in done.out
    assert "10x" in done.out


def test_it_applies_to_new_text(cli, tmp_path):
    (tmp_path / "a.txt").write_text("It/P rains/V ./.\n")
    (tmp_path / "b.txt").write_text("It rains. It rains.")
    reading = "--tokenize", "words", "--sentences", "split"
    done = cli(
        "system", "tagger", "--train", tmp_path / "a.txt", "--apply", tmp_path / "b.txt", *reading
    )
    assert done.out == "It/P rains/V ./.\n" * 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["tagger", "--roget", "x"], 2, "--roget is not an option for tagger"),
        (["class-attachment"], 2, "class-attachment needs --wordnet"),
        (["tagger", "--apply", "x", "--forecast"], 2, "which measures nothing"),
        (["tagger", "--target", "perplexity=9"], 2, "error, accuracy"),
        (["tagger", "--label", "xpos"], 2, "no column is named 'xpos'"),
        (["tagger", "--test", "absent.txt"], 1, "absent.txt: no such file"),
    ],
)
def test_a_mistake_gets_one_line(cli, texts, arguments, status, cause):
    done = cli("system", *arguments, "--train", texts[0])
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert cause in done.err

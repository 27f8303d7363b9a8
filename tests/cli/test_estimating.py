"""Choosing an estimator, its settings, and classes as history."""

import json

import numpy as np
import pytest

import enuf
from enuf.api.options import ESTIMATOR_NAMES as NAMES
from enuf.base.container import read_container, write_container
from enuf.estimators.registry import ESTIMATORS
from tests.estimators.plain import generated

OWN = """
import numpy as np
from enuf import Estimator, Shares

class Uniform(Estimator):
    def shares(self, counts, depth):
        level = counts.levels[depth]
        return Shares(np.zeros(level.entries), np.ones(level.bins))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in (("train.txt", 1), ("dev.txt", 2)):
        (tmp_path / name).write_text("\n".join(map(" ".join, generated(seed))))
    (tmp_path / "small.txt").write_text("the cat sat\na dog ran\n")
    return tmp_path


def test_the_help_lists_every_estimator():
    assert NAMES.split(", ")[:-1] == list(ESTIMATORS)


@pytest.mark.parametrize(
    ("options", "key", "value"),
    [
        ("lidstone --lambda 0.25", "lambda", 0.25),
        ("interpolation --weights 0.2,0.5,0.3", "weights", [0.2, 0.5, 0.3]),
        ("katz --cutoff 3", "cutoff", 3),
    ],
)
def test_settings_reach_the_model(cli, options, key, value):
    run = cli("train", "train.txt", "-o", "m.enuf", "--json", "--estimator", *options.split())
    assert json.loads(run.out)[key] == enuf.load("m.enuf").training[key] == value


def test_a_held_out_file_is_tuned_on_and_not_trained_on(cli):
    common = ["train", "train.txt", "-o", "m.enuf", "--json", "--estimator", "lidstone"]
    split, on_file = (json.loads(cli(*common, *o).out) for o in ([], ["--held-out", "dev.txt"]))
    assert split["lambda"] != on_file["lambda"]
    assert (
        split["instances"] == on_file["instances"] == enuf.train("train.txt").training["instances"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--estimator knesser", "must be one of mle, laplace"),
        ("--lambda 0.5", "a setting of lidstone, not of kneser-ney"),
        ("--estimator lidstone --lambda 0", "lambda must be"),
        ("--estimator lidstone --lambda nan", "lambda must be"),
        ("--estimator interpolation --weights 0.5,0.5", "give 3 weights"),
        ("--estimator interpolation --weights 1,2,3", "sum to 1"),
        ("--estimator interpolation --weights 1.5,-0.5,0", "sum to 1"),
        ("--estimator katz --cutoff 1", "cutoff must be"),
        ("--held-out dev.txt", "nothing to tune"),
        ("--estimator nowhere:Thing", "cannot load"),
        ("--estimator nowhere.py:Thing", "cannot load"),
        ("--estimator json:loads", "subclass of enuf.Estimator"),
        ("--classes map.txt", "ARPA cannot hold classes"),
    ],
)
def test_bad_options_get_one_line(cli, folder, options, message):
    run = cli("train", "train.txt", "-o", "m.arpa", *options.split())
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert message in run.err
    assert not (folder / "m.arpa").exists()


@pytest.mark.parametrize("name", ["own.py:Uniform", "own:Uniform", "flat"])
def test_a_users_estimator_goes_by_name(cli, folder, monkeypatch, name):
    (folder / "own.py").write_text(OWN)
    (folder / "own-1.dist-info").mkdir()
    (folder / "own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1\n")
    (folder / "own-1.dist-info/entry_points.txt").write_text(
        "[enuf.estimators]\nflat = own:Uniform"
    )
    monkeypatch.syspath_prepend(folder)
    assert cli("train", "small.txt", "-o", "m.arpa", "--estimator", name).status == 0
    assert enuf.load("m.arpa").score("the dog").perplexity == pytest.approx(8)


@pytest.mark.parametrize(
    ("slip", "message"),
    [("np.ones(1)", "a rest to each bin"), ("np.ones(level.bins) / 2", "do not sum to 1")],
)
def test_a_users_slip_is_caught(cli, folder, slip, message):
    (folder / "own.py").write_text(OWN.replace("np.ones(level.bins)", slip))
    run = cli("train", "small.txt", "-o", "m.arpa", "--estimator", "own.py:Uniform")
    assert (run.status, message in run.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("map.txt", "the DET\na DET\n"),
        ("map.tsv", "\ufeffthe\tDET \r\n\r\na\tDET\r\nother\tsome class"),
        ("map.csv", 'word,class\n"the",DET\na, DET\n'),
        ("map.csv", "the;DET\na;DET\n"),
    ],
)
def test_words_of_a_class_share_their_history(cli, folder, name, content):
    (folder / name).write_text(content, "utf-8")
    assert cli("train", "small.txt", "-o", "m.enuf", "--classes", name).status == 0
    model = enuf.load("m.enuf")
    assert model.predict("the", top=0) == model.predict("a", top=0)
    assert {word for word, _ in model.predict("the", top=2)} == {"cat", "dog"}
    assert sum(p for _, p in model.predict("the cat", top=0)) == pytest.approx(1)
    assert json.loads(cli("score", "m.enuf", "small.txt", "--json").out)["oov"] == 0


@pytest.mark.parametrize("prune", [(), (0, 1, 2)])
def test_a_class_for_each_word_gives_the_word_model(folder, prune):
    words = enuf.train("train.txt", prune=prune).score(folder / "dev.txt")
    classes = enuf.train("train.txt", prune=prune, classes={"w0": "own"}).score(folder / "dev.txt")
    assert classes.log10 == pytest.approx(words.log10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("the DET\ncat\n", "map.txt, line 2: expected a word and its class"),
        ("the DET\nthe NOUN\n", "map.txt, line 2: 'the' already has another class"),
        ("DET the\n", "map.txt: none of its words is in the text"),
    ],
)
def test_a_bad_class_map_is_named(cli, folder, content, message):
    (folder / "map.txt").write_text(content)
    run = cli("train", "small.txt", "-o", "m.enuf", "--classes", "map.txt")
    assert (run.status, message in run.err) == (1, True)


def test_classes_out_of_range_are_refused_on_loading():
    enuf.train("small.txt", classes={"the": "DET"}, output="m.enuf")
    saved = read_container("m.enuf")
    classes = np.append(saved.arrays["classes"][:-1], np.uint32(999))
    write_container("bad.enuf", saved.kind, saved.facts, saved.arrays | {"classes": classes})
    with pytest.raises(enuf.DataError, match="damaged"):
        enuf.load("bad.enuf")

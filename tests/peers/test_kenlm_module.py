"""`enuf.kenlm` beside the real module."""

import copy
import pickle
import random

import pytest

import enuf
from enuf import kenlm
from tests import reference

TRAIN, TEST = reference.zipf_lines(1, lines=300), reference.zipf_lines(2, lines=60)
ODD = ["", " \t", "w1\u00a0w2 é", "w1\nw2\vw3\x1cw1", "<s> w1 </s> w2 <s> <unk>", b"w1 \xff w2"]


@pytest.fixture(scope="module", params=["lmplz", "zeros", "pruned", "probing", "trie"])
def pair(request, program, peer, tmp_path_factory):
    path, kind = tmp_path_factory.mktemp("pair") / "model.arpa", request.param
    if kind == "lmplz":
        options = "-o", 4, "-S", "20M", "--vocab_estimate", 1000, "--discount_fallback"
        path.write_text(program("lmplz", *options, text="\n".join([*TRAIN, ""])))
    elif kind == "zeros":
        enuf.train(TRAIN, estimator="mle", output=path)
    else:
        enuf.train(TRAIN, order=4).prune(size=1500).save(path)
    if kind in ("probing", "trie"):
        program("build_binary", "-S", "20M", kind, path, path := path.with_suffix(".bin"))
    return kenlm.Model(str(path)), peer("kenlm").Model(str(path)), peer("kenlm")


def test_sentences_have_the_same_numbers(pair):
    ours, theirs, _ = pair
    assert (ours.order, ours.path, repr(ours)) == (theirs.order, theirs.path, repr(theirs))
    for line in [*TEST, *ODD]:
        for marks in (True, True), (True, False), (False, True), (False, False):
            assert ours.score(line, *marks) == pytest.approx(theirs.score(line, *marks), rel=1e-6)
            rows = zip(
                ours.full_scores(line, *marks), theirs.full_scores(line, *marks), strict=True
            )
            assert all(own == pytest.approx(row, rel=1e-6) for own, row in rows)
        assert ours.perplexity(line) == pytest.approx(theirs.perplexity(line), rel=1e-4)
        if ours.path.endswith(b".bin"):
            assert ours.score(line) == theirs.score(line)
    for word in "w1", b"w1", "new", "<s>", "</s>", "<unk>", "":
        assert (word in ours) == (word in theirs)


def test_states_merge_just_where_kenlms_do(pair):
    (ours, theirs, module), rng, pairs = pair, random.Random(0), set()
    for line in TEST + TRAIN[:50]:
        own, other = kenlm.State(), module.State()
        start = rng.choice(["BeginSentenceWrite", "NullContextWrite"])
        getattr(ours, start)(own), getattr(theirs, start)(other)
        for word in [*line.split(), "</s>"]:
            own_next, other_next, again = kenlm.State(), module.State(), kenlm.State()
            expected = theirs.BaseFullScore(other, word, other_next)
            full = ours.BaseFullScore(in_state=own, word=word, out_state=again)
            assert ours.BaseScore(own, word, own_next) == full.log_prob and again == own_next
            assert full.log_prob == pytest.approx(expected.log_prob, rel=1e-6)
            assert (full.ngram_length, full.oov) == (expected.ngram_length, expected.oov)
            pairs.add((own := own_next, other := other_next))
    assert len(pairs) == len({own for own, _ in pairs}) == len({other for _, other in pairs})


def test_it_has_every_public_name(peer):
    def names(thing):
        return {name for name in dir(thing) if not name.startswith("_")}

    module = peer("kenlm")
    for name in names(module) - {"os"}:
        assert names(getattr(module, name)) <= names(getattr(kenlm, name)) | {"path"}
    assert all(
        getattr(kenlm.Config(), it) == getattr(module.Config(), it) for it in names(module.Config)
    )


def test_a_model_pickles_as_its_path_and_a_state_copies(pair):
    ours, state = pair[0], kenlm.State()
    assert len(data := pickle.dumps(ours)) < 500
    assert pickle.loads(data).score(TEST[0]) == ours.score(TEST[0])
    ours.BeginSentenceWrite(state)
    kept = copy.copy(state)
    assert type(kept) is kenlm.State and kenlm.State() < kept == state and kenlm.State()
    expected = ours.BaseScore(kept, "w1", after := kenlm.State())
    assert ours.BaseScore(state, "w1", state) == expected and state == after != kept


def test_wrong_arguments_raise(pair, tmp_path):
    ours, state = pair[0], kenlm.State()
    for call in (
        lambda: ours.score(None),
        lambda: ours.score(["w1"]),
        lambda: ours.BaseScore(None, "w1", state),
        lambda: ours.BaseScore(state, b"w1", state),
        lambda: ours.BaseScore(state, "w1", b""),
        lambda: 1 in ours,
    ):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="another model"):
        ours.BaseScore(kenlm.State(800), "w1", state)
    with pytest.raises(OSError, match="Cannot read model"):
        kenlm.Model(str(tmp_path / "absent"))

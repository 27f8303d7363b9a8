import json
import random

import pytest

import enuf
from enuf.data import decoding

_random = random.Random(0)
WORDS = ["the", "Cat", "sat", "on", "mats", "dogs", "chased", "naïve", "birds", "today"]
LETTERS = sorted(set("".join(WORDS)))
LINES = [" ".join(_random.choices(WORDS, k=_random.randint(3, 9))) for _ in range(200)]


@pytest.fixture(scope="module", params=["sentencepiece", "tokenizers"])
def outside(request, peer, tmp_path_factory):
    """A tokenizer, its file, and a function from a line to its pieces."""
    library, folder = peer(request.param), tmp_path_factory.mktemp("tokenizer")
    if request.param == "sentencepiece":
        library.SentencePieceTrainer.train(
            sentence_iterator=iter(LINES), model_prefix=folder / "m", vocab_size=30, minloglevel=2
        )
        model = library.SentencePieceProcessor(model_file=str(folder / "m.model"))
        return model, folder / "m.model", lambda line: model.encode(line, out_type=str)
    pieces = ["[UNK]", *WORDS[:4], *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    (path := folder / "tokenizer.json").write_text(word_pieces(pieces))
    model = library.Tokenizer.from_file(str(path))
    model = model.compile() if hasattr(model, "compile") else model
    return model, path, lambda line: [pieces[number] for number in model.encode(line).ids]


def word_pieces(pieces):
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 99, "vocab": {p: n for n, p in enumerate(pieces)}}
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
            "model": model,
        }
    )


def test_it_equals_training_on_its_pieces(outside, tmp_path, monkeypatch):
    tokenizer, path, pieces = outside
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 256)
    (text := tmp_path / "text.txt").write_text("\n \n".join(LINES), "utf-8")
    expected = enuf.train(map(pieces, LINES)).score(map(pieces, LINES[:9]))
    for given in tokenizer, path, str(path):
        assert enuf.train(text, tokenize=given).score(LINES[:9]) == expected


def test_a_saved_model_brings_its_tokenizer(outside, tmp_path):
    tokenizer, _, pieces = outside
    enuf.train(LINES, tokenize=tokenizer, output=tmp_path / "m.enuf")
    model = enuf.load(tmp_path / "m.enuf")
    assert model.log10(LINES[0]) == pytest.approx(model.log10(pieces(LINES[0])))
    assert model.score(LINES).oov == 0
    assert set(
        model.generate(prefix="the Cat", temperature=0, max_tokens=9)[0].split()[:-1]
    ) <= set(WORDS)


def test_arpa_asks_for_the_same_tokenizer(outside, tmp_path, peer):
    tokenizer, path, pieces = outside
    trained = enuf.train(LINES, tokenize=tokenizer, output=tmp_path / "m.arpa")
    model, expected = enuf.load(tmp_path / "m.arpa"), pytest.approx(trained.log10(LINES[0]), 1e-5)
    with pytest.raises(enuf.UsageError, match="name its file with --tokenize"):
        model.log10(LINES[0])
    assert model.score(LINES[0], tokenize=path).log10 == expected
    assert model.score(" ".join(pieces(LINES[0])), tokenize="whitespace").log10 == expected
    assert (
        peer("kenlm").Model(str(tmp_path / "m.arpa")).score(" ".join(pieces(LINES[0]))) == expected
    )
    other = peer("tokenizers")
    with pytest.raises(enuf.UsageError, match="another tokenizer"):
        model.score(LINES, tokenize=other.Tokenizer.from_str(word_pieces(["[UNK]"])))


def test_the_commands_take_its_file(outside, tmp_path, cli):
    (text := tmp_path / "text.txt").write_text("\n".join(LINES * 3), "utf-8")
    options = "--tokenize", outside[1]
    assert cli("select", text, "--like", text, "--keep", 7, *options).out.count("\n") == 7
    tokens = sum(len(outside[2](line)) + 1 for line in LINES * 3)
    assert json.loads(cli("forecast", text, "--json", *options).out)["instances"] == tokens


def test_sentences_are_split_and_lowered_first(outside):
    model = enuf.train(["The Cat. The Cat"], tokenize=outside[0], lower=True, sentences="split")
    rows = model.score("On mats. On mats.", per="sentence").rows
    assert rows["log10"].tolist() == [pytest.approx(model.log10("on mats."))] * 2


def test_what_is_no_tokenizer_is_refused(tmp_path, peer):
    peer("sentencepiece"), peer("tokenizers")
    for content in "", "{", "words":
        (path := tmp_path / "bad.model").write_text(content)
        with pytest.raises(enuf.DataError, match="not a SentencePiece model"):
            enuf.train(LINES, tokenize=path)
    for given in "wordz", "sentencepiece", str.split:
        with pytest.raises(enuf.UsageError):
            enuf.train(LINES, tokenize=given)

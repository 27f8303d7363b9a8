import json
import random

import numpy as np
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


def word_pieces(pieces, normalizer=None):
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 99, "vocab": {p: n for n, p in enumerate(pieces)}}
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": normalizer,
            "pre_tokenizer": {"type": "Whitespace"},
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
            "model": model,
        }
    )


def test_it_equals_training_on_its_pieces(outside, tmp_path, monkeypatch):
    tokenizer, path, pieces = outside
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 256)
    (text := tmp_path / "text.txt").write_text("\n \n".join(LINES), "utf-8")
    every = list(enuf.train(LINES[:1], tokenize=path).vocabulary)
    expected = enuf.train(map(pieces, LINES), vocab=every).score(map(pieces, LINES[:9]))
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


@pytest.fixture(scope="module")
def byte_level(peer, tmp_path_factory):
    """The file of a tokenizer like GPT-2's, to which white space matters, and its pieces."""
    library = peer("tokenizers")
    letters = [chr(point) for point in [*range(33, 127), *range(161, 173), *range(174, 324)]]
    merges = ["Ġ t", "h e", "Ġt he", "Ċ Ċ", "Ġ s"]
    pieces = [*letters, *(merge.replace(" ", "") for merge in merges)]
    bytes_ = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    model = {"type": "BPE", "vocab": {p: n for n, p in enumerate(pieces)}, "merges": merges}
    whole = {"version": "1.0", "added_tokens": [], "pre_tokenizer": bytes_, "model": model}
    path = tmp_path_factory.mktemp("bytes") / "tokenizer.json"
    path.write_text(json.dumps(whole | {"decoder": bytes_}))
    made = library.Tokenizer.from_file(str(path))
    made = made.compile() if hasattr(made, "compile") else made
    return path, lambda text: [pieces[number] for number in made.encode(text).ids]


def test_its_vocabulary_is_the_models(byte_level):
    model = enuf.train(LINES, tokenize=byte_level[0])
    assert len(model.vocabulary) == 3 + 256 + 5
    assert model.score("Zoë! 中文").oov == 0
    assert model.info().normalised


def test_a_forecast_keeps_within_its_pieces(byte_level):
    draw = random.Random(1)
    weights = [rank**-1.5 for rank in range(1, 400)]
    alphabet = [chr(point) for point in range(33, 432)]
    lines = ["".join(draw.choices(alphabet, weights, k=20)) for _ in range(300)]
    result = enuf.forecast(lines, tokenize=byte_level[0], at=[1000]).to_dict()
    types = result["metrics"]["word_types"]
    assert types["now"] < types["forecast"][0]["value"] <= types["forecast"][0]["high"] <= 261
    assert "one of 263 possible" in " ".join(result["assumptions"])


@pytest.mark.parametrize("chunk", [24, 1 << 20])
@pytest.mark.parametrize(
    ("sentences", "expected", "lines"),
    [
        ("none", ["\nGo to the\nstore. Then\nrest\n\n\nat the sea.\n"], [1]),
        ("split", ["Go to the\nstore.", "Then\nrest", "at the sea."], [2, 3, 7]),
        ("lines", ["Go to the", "store. Then", "rest", "at the sea."], [2, 3, 4, 7]),
    ],
)
def test_line_ends_inside_a_sentence_are_pieces(
    byte_level, tmp_path, monkeypatch, chunk, sentences, expected, lines
):
    path, pieces = byte_level
    monkeypatch.setattr(decoding, "CHUNK_BYTES", chunk)
    (text := tmp_path / "a.txt").write_text("\nGo to the\nstore. Then\nrest\n\n\nat the sea.\n")
    model = enuf.train(text, tokenize=path, sentences=sentences)
    tokens = model.score(text, per="token").rows["token"].tolist()
    assert tokens == [piece for each in expected for piece in [*pieces(each), "</s>"]]
    assert model.score(text, per="sentence").rows["line"].tolist() == lines
    assert model.score(text).log10 == model.score(text.read_text()).log10


@pytest.mark.parametrize("cut", ["subwords", "chars"])
def test_annotated_words_are_cut_like_any_text(byte_level, tmp_path, cut):
    tokenize, lines = byte_level[0] if cut == "subwords" else cut, ["to the sea", "the store"]
    (path := tmp_path / "a.conllu").write_text(
        "".join(
            "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(line.split(), 1))
            + "\n"
            for line in lines
        )
    )
    expected = enuf.train(lines, tokenize=tokenize).score(lines)
    model = enuf.train(path, tokenize=tokenize)
    assert model.score(lines) == model.score(path) == expected


def test_unknown_characters_keep_their_spelling(peer, tmp_path):
    library, junk = peer("sentencepiece"), ["中文 字符 很多", "😀 😀😀 🎉"]
    library.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_prefix=tmp_path / "m", vocab_size=30, minloglevel=2
    )
    tokenizer = library.SentencePieceProcessor(model_file=str(tmp_path / "m.model"))
    quoting = [f"{line} {chr(0x400 + n)} {chr(0x600 + n)}" for n, line in enumerate(LINES)]
    model = enuf.train(quoting, tokenize=tokenizer, output=(path := tmp_path / "m.arpa"))
    theirs = peer("kenlm").Model(str(path))
    for line in *junk, *quoting[:20]:
        pieces = tokenizer.encode_as_pieces(line)
        assert model.score(line, per="token").rows["token"].tolist() == [*pieces, "</s>"]
        assert model.log10(line) == pytest.approx(theirs.score(" ".join(pieces)), abs=1e-4)
    kept = enuf.select(junk + LINES[:20], like=model, by="perplexity", keep=20).texts
    assert kept == LINES[:20]


def test_the_unknown_piece_is_unknown(peer, tmp_path):
    peer("tokenizers")
    (path := tmp_path / "tokenizer.json").write_text(word_pieces(["[UNK]", *WORDS[:8]]))
    model = enuf.train(LINES, tokenize=path)
    assert "[UNK]" not in model.vocabulary
    assert model.score("the zebra").oov == model.score([["the", "[UNK]"]]).oov == 1


def test_a_tokenizer_that_normalises_otherwise_is_refused(peer, tmp_path):
    peer("tokenizers")
    plain, lowering, arpa = tmp_path / "a.json", tmp_path / "b.json", tmp_path / "m.arpa"
    plain.write_text(word_pieces(["[UNK]", "cat", *WORDS]))
    lowering.write_text(word_pieces(["[UNK]", "cat", *WORDS], {"type": "Lowercase"}))
    model = enuf.train(LINES, tokenize=plain, output=arpa)
    with pytest.raises(enuf.UsageError, match="another tokenizer"):
        enuf.score(arpa, LINES, tokenize=lowering)
    earlier = f"# tokenizer: huggingface {model.tokenizer.checksum[:16]} lines\n"
    arpa.write_text(earlier + arpa.read_text().rstrip() + "\n")
    assert enuf.score(arpa, LINES, tokenize=plain).log10 == pytest.approx(model.score(LINES).log10)


def test_its_ids_are_not_taken_for_the_models(outside):
    model = enuf.train(LINES, tokenize=outside[0])
    pieces = outside[2](LINES[0])
    theirs = list(map(model.tokenizer.subwords.id, pieces))
    for ids in theirs, np.array([1, *theirs, 2], np.uint32):
        with pytest.raises(enuf.UsageError, match=r"model\.ids"):
            model.score_ids(ids)
    for ids in model.ids(theirs), model.vocabulary.ids(["<s>", *pieces, "</s>"]):
        twice = model.score_ids(np.concatenate([ids, ids]))[0]
        assert twice.sum() == pytest.approx(2 * model.log10(LINES[0]))

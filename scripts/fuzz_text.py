"""Fuzz the readers of text, counts, word lists and models: python scripts/fuzz_text.py TARGET...

The driver is fuzz.py. Targets that are named together share one compilation.
"""

from contextlib import suppress
from itertools import product

import fuzz  # first, as it turns on the bounds checks
import numpy as np
import orjson
from fuzz import TEXT, target

import enuf
from enuf.base.container import read_container, write_container
from enuf.data import decoding
from enuf.data.inputs import Reading
from enuf.data.text.corpus import read_corpus
from enuf.data.text.tokenizer import SENTENCE_MODES, TOKENIZERS, Tokenizer
from enuf.data.text.word_lists import read_classes, read_vocabulary

TYPES = {name: name for name in ("uint8", "uint32", "int64", "float32", "float64")}
PROSE = [
    "\n".join(TEXT),
    'Mr. O\'Neil said, "Stop!" Then (he left.)  İt was 3.5 p.m.\r\n\r\nNext…\u00a0Да. <s> a </s>',
    "日本語です。「はい！」次。\nनमस्ते। 😀 e\u0301’s\0\v<unk>",
]


def read_every_way(path):
    """The tokens must not depend on where the file is cut into pieces."""
    for tokenize, sentences in product(TOKENIZERS, SENTENCE_MODES):
        reading, found = Reading(Tokenizer(tokenize, sentences == "none", sentences)), []
        for decoding.CHUNK_BYTES in 1 << 20, 37:
            corpus = read_corpus([path], reading)
            found.append(np.array(list(corpus.vocabulary), object)[corpus.tokens].tolist())
        assert found[0] == found[1], reading


@target(".txt")
def text(folder):
    return [prose.encode() for prose in PROSE], read_every_way


@target(".jsonl")
def jsonl(folder):
    records = [orjson.dumps({"id": n, "text": prose}) for n, prose in enumerate([*PROSE, None])]
    return [b"\n".join(records), b'{"Text": "a\\u00e9 \\ud83d\\ude00"}\r\n\n'], read_every_way


@target(".counts")
def counts(folder):
    samples = []
    for order in 2, 3:
        enuf.counts(TEXT, order=order, output=folder / "sample.counts")
        samples.append((folder / "sample.counts").read_bytes())

    def read(path):
        for estimator in "kneser-ney", "katz":
            model = enuf.train(path, order=2, estimator=estimator)
            model.trie.check(len(model.vocabulary))
            assert np.isfinite(model.score(TEXT).perplexity)

    return samples, read


@target(".list")
def words(folder):
    """A vocabulary, which may also be read as a map of classes."""
    samples = [b"the\ncat\n", b"<eps> 0\n<UNK> 1\nthe 2\n#0 3\n", b"the DH AH\ncat K AE T\n"]

    def read(path):
        known = read_vocabulary(path, Reading())
        assert known.unknown == "<unk>" or known.unknown not in known
        with suppress(enuf.DataError):
            read_classes(path, "utf-8")

    return [*samples, b"word,n\nthe,2\ncat,1\n"], read


@target(".dump")
def model(folder):
    """A model is spelt out as text, so that changes get past the checksums."""
    samples = []
    for options in {"order": 1}, {"order": 3}, {"order": 3, "classes": {"cat": "N", "dog": "N"}}:
        enuf.train(TEXT, output=folder / "sample.enuf", **options)
        saved = read_container(folder / "sample.enuf")
        arrays = [f"{k} {a.dtype} {' '.join(map(str, a))}" for k, a in saved.arrays.items()]
        samples.append(
            "\n".join([saved.kind, orjson.dumps(saved.facts).decode(), *arrays]).encode()
        )

    def read(path):
        forged = path.with_name(f"{path.name}.enuf")
        try:
            kind, facts, *lines = path.read_text().splitlines()
            with np.errstate(all="ignore"):
                arrays = {
                    k: np.array(a, float).astype(TYPES[t]) for k, t, *a in map(str.split, lines)
                }
            write_container(forged, kind, orjson.loads(facts), arrays)
        except (ValueError, TypeError, KeyError):
            raise enuf.DataError(f"{path}: spells no file") from None
        model = enuf.load(forged)
        with suppress(enuf.EnufError), np.errstate(all="ignore"):  # forged numbers may overflow
            model.score(TEXT), model.save(folder / "made.enuf")
            if isinstance(model, enuf.Model):
                model.predict("the"), model.generate(3, max_tokens=20), model.info()
                model.prune(threshold=1e-3).save(folder / "made.arpa")

    return samples, read


if __name__ == "__main__":
    fuzz.main(__doc__)

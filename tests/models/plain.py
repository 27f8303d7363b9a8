"""A plain back-off model in a dictionary, and a strategy for irregular ARPA files."""

import itertools
import math
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import strategies as st
from xopen import xopen

import enuf

corpora = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=7), min_size=1, max_size=12
)


class Plain:
    def __init__(self, text):
        self.log10, self.backoff, n = {}, {}, 0
        for line in text[re.search(r"(?m)^\\data\\", text).end() :].splitlines():
            fields = line.replace("<UNK>", "<unk>").split()
            if heading := re.fullmatch(r"\\(\d+)-grams:", line.strip()):
                n = self.order = int(heading[1])
            elif n and len(fields) > n:
                numbers = [float(field) for field in (fields[0], *fields[n + 1 :], 0)]
                numbers = [-math.inf if -100 < x <= -99 else x for x in numbers]
                ngram = tuple(fields[1 : n + 1])
                self.log10[ngram], self.backoff[ngram] = numbers[:2]
        self.log10.setdefault(("<unk>",), -100)
        self.log10.setdefault(("</s>",), self.log10["<unk>",])
        self.log10["<s>",] = -math.inf
        self.words = [key[0] for key in self.log10 if len(key) == 1 and key != ("<s>",)]

    @classmethod
    def read(cls, path):
        with xopen(path, threads=0) as file:
            return cls(file.read())

    @classmethod
    def of(cls, model):
        with TemporaryDirectory() as folder:
            model.save(Path(folder, "model.arpa"))
            return cls.read(Path(folder, "model.arpa"))

    def after(self, history, word):
        ngram = tuple(w if (w,) in self.log10 else "<unk>" for w in (*history, word))[-self.order :]
        if ngram in self.log10:
            return self.log10[ngram]
        return self.backoff.get(ngram[:-1], 0) + self.after(ngram[1:-1], word)

    def sentence(self, words):
        marked = ["<s>", *words, "</s>"]
        return [self.after(marked[:i], marked[i]) for i in range(1, len(marked))]

    def total(self, history):
        return sum(10 ** self.after(history, word) for word in self.words)

    def histories(self):
        """Every history of listed words that can occur, as far back as the model looks."""
        inner = [word for word in self.words if word != "</s>"]
        for length in range(self.order):
            for words in itertools.product(inner, repeat=length):
                yield words if length == self.order - 1 else ("<s>", *words)


def load_text(text):
    with TemporaryDirectory() as folder:
        Path(folder, "model.arpa").write_bytes(text if isinstance(text, bytes) else text.encode())
        return enuf.load(Path(folder, "model.arpa"))


@st.composite
def arpa_texts(draw):
    """Unsorted and unnormalised, with contexts, suffixes, weights and marks missing."""
    words = ["a", "b", *draw(st.sets(st.sampled_from(["c", "<unk>", "<s>", "</s>"])).map(sorted))]
    numbers = st.integers(-300, -1).map(lambda n: str(n / 100))
    sections = [[(word,) for word in draw(st.permutations(words))]]
    inner = st.sampled_from([word for word in words if word != "<s>"])
    for n in range(2, draw(st.integers(1, 4)) + 1):
        ngrams = st.tuples(st.sampled_from(words), *[inner] * (n - 1))
        sections.append(draw(st.lists(ngrams, unique=True, max_size=12)))
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for n, section in enumerate(sections, 1):
        lines.append(f"\\{n}-grams:")
        for ngram in section:
            lines.append(" ".join([draw(numbers), *ngram, draw(numbers | st.just(""))]))
    return "\n".join([*lines, "\\end\\"])

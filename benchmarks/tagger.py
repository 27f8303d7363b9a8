"""The tagger against NLTK's TnT, on Brown with every tenth file held out."""

import re

import numpy as np
from nltk.tag.tnt import TnT

from benchmarks.harness import call, header, row
from benchmarks.table1 import BROWN, BROWN_MARKS
from enuf.api.system import train_system


def sentences(paths):
    lines = (line.split() for path in paths for line in path.read_text().splitlines())
    pairs = ([token.rsplit("/", 1) for token in line] for line in lines if line)
    return [[(word, re.sub(BROWN_MARKS, "", tag) or tag) for word, tag in it] for it in pairs]


def main():
    paths = [path for number, path in enumerate(BROWN) if number % 10]
    test = sentences(BROWN[::10])
    words = [[word for word, _ in sentence] for sentence in test]
    made = {}

    def train_ours():
        made["ours"] = train_system("tagger", paths, strip=BROWN_MARKS)

    def train_theirs():
        made["theirs"] = TnT()
        made["theirs"].train(sentences(paths))

    def tag_ours():
        made["enuf"] = made["ours"].tag(words)

    def tag_theirs():
        made["NLTK TnT"] = [[tag for _, tag in it] for it in made["theirs"].tagdata(words)]

    # TnT keeps each word's candidates, so only a fresh model meets the text as new. Ours does not.
    fresh = [(call(train_theirs, 1), call(tag_theirs, 1)) for _ in range(3)]
    training, tagging = (min(each, key=lambda it: it.wall) for each in zip(*fresh, strict=True))
    header("Tagger")
    row(f"Read {len(paths)} files and train", call(train_ours), "NLTK TnT", training)
    ours = call(tag_ours, 10)
    row(f"Tag {sum(map(len, words)):,} new words, from lists to lists", ours, "NLTK TnT", tagging)
    row("Tag the same words again", ours, "NLTK TnT", call(tag_theirs))
    truth = np.array([tag for sentence in test for _, tag in sentence])
    print()
    for name in ("enuf", "NLTK TnT"):
        print(f"{name}: {(np.concatenate(made[name]) == truth).mean():.2%} right")


if __name__ == "__main__":
    main()

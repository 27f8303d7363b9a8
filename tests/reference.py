"""Plain Python versions of what the kernels compute, and text to try them on."""

import math
from collections import Counter, defaultdict

from hypothesis import strategies as st

words = st.sampled_from(["a", "b", "c", "d", "é", "longer-than-eight", "longer-than-eighty"])
sentences = st.lists(st.lists(words, min_size=1, max_size=12), min_size=1, max_size=25)


def zipf_lines(seed, lines=300, types=400):
    """Sentences of words whose frequencies fall as in real text."""
    import numpy as np

    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 20, lines)
    return [" ".join(f"w{rank % types}" for rank in rng.zipf(1.3, n)) for n in lengths]


def ngram_counts(sentences, order):
    counts = Counter()
    for sentence in sentences:
        tokens = ["<s>", *sentence, "</s>"]
        for n in range(1, order + 1):
            counts.update(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))
    del counts[("<s>",)]
    return counts


def kneser_ney(sentences, order, prune=None, vocab_size=0):
    """A function from a history and a word to its log10 probability."""
    raw = ngram_counts(sentences, order)
    extensions = Counter(gram[1:] for gram in raw)
    adjusted = {g: c if len(g) == order or g[0] == "<s>" else extensions[g] for g, c in raw.items()}
    followers, discounts = defaultdict(dict), {}
    for gram, count in adjusted.items():
        followers[gram[:-1]][gram[-1]] = count
    for n in range(1, order + 1):
        t = Counter(count for gram, count in adjusted.items() if len(gram) == n)
        discounts[n] = [0.5, 1, 1.5]
        if all(t[k] for k in (1, 2, 3, 4)):
            found = [k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k] for k in (1, 2, 3)]
            discounts[n] = found if min(found) > 0 else discounts[n]
    known = {*followers[()], "<unk>"}

    def probability(history, word):
        lower = probability(history[1:], word) if history else 1 / max(len(known), vocab_size)
        seen, n = followers.get(history), len(history) + 1
        if not seen:
            return lower
        own = {
            w: a - discounts[n][min(a, 3) - 1]
            for w, a in seen.items()
            if not prune or raw[(*history, w)] > prune[n - 1]
        }
        total = sum(seen.values())
        return own.get(word, 0) / total + (1 - sum(own.values()) / total) * lower

    def log10(history, word):
        gram = [w if w in known or w == "<s>" else "<unk>" for w in [*history, word]][-order:]
        return math.log10(probability(tuple(gram[:-1]), gram[-1]))

    return log10


def token_scores(log10, sentences):
    padded = [["<s>", *sentence, "</s>"] for sentence in sentences]
    return [log10(s[:i], s[i]) for s in padded for i in range(1, len(s))]

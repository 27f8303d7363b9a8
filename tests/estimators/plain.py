"""Every estimator again, from dictionaries and its formula, for text that needs no fallback."""

import math
import statistics
from collections import Counter, defaultdict
from functools import cache

import numpy as np


def generated(seed, sentences=500, words=300):
    """Zipfian text in which a word often decides the next."""
    random = np.random.default_rng(seed)
    weights = 1 / np.arange(1, words + 1) ** 1.2
    text = []
    for length in random.integers(1, 9, sentences):
        ids = random.choice(words, length, p=weights / weights.sum())
        for i in np.flatnonzero(random.random(length - 1) < 0.3):
            ids[i + 1] = (3 * ids[i] + 1) % words
        text.append([f"w{each}" for each in ids])
    return text


class Plain:
    def __init__(self, text, order, vocabulary=None, name=lambda word: word):
        self.order, self.name = order, name
        self.words = vocabulary or {"<unk>", "</s>", *(word for line in text for word in line)}
        self.instances = self.read(text)
        self.bins = defaultdict(Counter)
        for history, word in self.instances:
            for first in range(len(history) + 1):
                self.bins[history[first:]][word] += 1
        self.bins = dict(self.bins)

    def read(self, text):
        instances = []
        for line in text:
            known = [word if word in self.words else "<unk>" for word in line]
            before = ["<s>", *map(self.name, known)]
            for i, word in enumerate([*known, "</s>"], 1):
                instances.append((tuple(before[max(0, i - self.order + 1) : i]), word))
        return instances

    def is_last(self, history):
        return len(history) == self.order - 1 or history[:1] == ("<s>",)

    def spectrum(self, bins, depth):
        return Counter(r for h, seen in bins.items() if len(h) == depth for r in seen.values())

    def interpolated(self, step, bins=None):
        bins = bins or self.bins

        def p(history, word):
            coarser = p(history[1:], word) if history else 1 / len(self.words)
            seen = bins.get(history)
            return step(len(history), seen, seen[word], coarser) if seen else coarser

        return p

    def discounted(self, discounts, bins=None):
        discounts = cache(discounts)

        def step(depth, seen, r, coarser):
            d = [0, *discounts(depth)]
            freed = sum(d[min(each, 3)] for each in seen.values())
            return (r - d[min(r, 3)] + freed * coarser) / seen.total()

        return self.interpolated(step, bins)

    def absolute(self, _):
        def discounts(depth):
            n = self.spectrum(self.bins, depth)
            return [n[1] / (n[1] + 2 * n[2])] * 3

        return self.discounted(discounts)

    def kneser_ney(self, estimator):
        bins = defaultdict(Counter, {h: s for h, s in self.bins.items() if self.is_last(h)})
        for history, seen in self.bins.items():
            if history:
                bins[history[1:]].update(seen.keys())

        def discounts(depth):
            if hasattr(estimator, "discounts"):
                return estimator.discounts[depth]
            n = self.spectrum(bins, depth)
            return [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]

        return self.discounted(discounts, bins)

    kneser_ney_tuned = kneser_ney

    def witten_bell(self, _):
        return self.interpolated(lambda _, s, r, p: (r + len(s) * p) / (s.total() + len(s)))

    def interpolation(self, estimator):
        def p(history, word):
            terms = [(estimator.weights[0], 1 / len(self.words))]
            for depth in range(len(history) + 1):
                if seen := self.bins.get(history[len(history) - depth :]):
                    terms.append((estimator.weights[depth + 1], seen[word] / seen.total()))
            return sum(weight * f for weight, f in terms) / sum(weight for weight, _ in terms)

        return p

    def general_interpolation(self, estimator):
        def step(depth, seen, r, coarser):
            total = seen.total()
            column = min(int(2 * math.log2(total / len(seen))), 11)
            trust = estimator.trust[depth][int(math.log2(total)), column]
            return trust * r / total + (1 - trust) * coarser

        return self.interpolated(step)

    def katz(self, estimator, thresholds=None):
        @cache
        def ratios(depth):
            n = self.spectrum(self.bins, depth)
            for k in range(estimator.cutoff, 1, -1):
                past = (k + 1) * n[k + 1] / n[1]
                if past < 1 and all(n[r] for r in range(1, k + 2)):
                    turing = {r: (r + 1) * n[r + 1] / n[r] for r in range(1, k + 1)}
                    d = {r: (turing[r] / r - past) / (1 - past) for r in turing}
                    if all(0 < each <= 1 for each in d.values()):
                        return d
            return {r: 1 - 0.5 / r for r in range(1, estimator.cutoff + 1)}

        @cache
        def distribution(history):
            uniform = dict.fromkeys(self.words, 1 / len(self.words))
            coarser = distribution(history[1:]) if history else uniform
            seen, depth = self.bins.get(history), len(history)
            if not seen:
                return coarser
            least = thresholds[depth] if thresholds else 0
            kept = {w: r * ratios(depth).get(r, 1) for w, r in seen.items() if r > least}
            total = seen.total() + (sum(kept.values()) == seen.total())
            if not history:
                freed = (1 - sum(kept.values()) / total) / len(self.words)
                return {w: kept.get(w, 0) / total + freed for w in self.words}
            alpha = (1 - sum(kept.values()) / total) / (1 - sum(coarser[w] for w in kept))
            return {w: kept[w] / total if w in kept else alpha * coarser[w] for w in self.words}

        return lambda history, word: distribution(history)[word]

    def one_level(self, adjusting):
        """adjusting(n, bins, depth) gives r* as a function of r. n[0] is N_0."""

        @cache
        def r_star(depth):
            bins = {h: s for h, s in self.bins.items() if len(h) == depth and self.is_last(h)}
            n = self.spectrum(bins, depth)
            n[0] = len(bins) * len(self.words) - n.total()
            adjust = adjusting(n, bins, depth)
            if depth or not n[0] or adjust(0) <= adjust(1):
                return adjust
            return lambda r: adjust(r) * (r > 0) + adjust(0) * n[0] / len(self.words)

        def p(history, word):
            if not (seen := self.bins.get(history)):
                return 1 / len(self.words)
            adjust = r_star(len(history))
            total = sum(map(adjust, seen.values())) + (len(self.words) - len(seen)) * adjust(0)
            return adjust(seen[word]) / total

        return p

    def adding(self, constant):
        return self.one_level(lambda *_: lambda r: r + constant)

    def mle(self, _):
        return self.adding(0)

    def laplace(self, _):
        return self.adding(1)

    def expected_likelihood(self, _):
        return self.adding(0.5)

    def lidstone(self, estimator):
        return self.adding(estimator.lambda_)

    def turing(self, shape):
        def adjusting(n, bins, _):
            raw, seen = shape(n), [r for r in n if r]
            scale = (sum(r * n[r] for r in seen) - n[1]) / sum(raw(r) * n[r] for r in seen)
            new = n[1] - sum(each.total() == 1 for each in bins.values())
            return lambda r: scale * raw(r) if r else new / n[0]

        return self.one_level(adjusting)

    def good_turing(self, estimator):
        def shape(n):
            k = next(r for r in range(1, 99) if r > estimator.cutoff or not n[r + 1]) - 1
            return lambda r: (r + 1) * n[r + 1] / n[r] if r <= k else r

        return self.turing(shape)

    def simple_good_turing(self, _):
        def shape(n):
            rs = sorted(r for r in n if r)
            around = zip([0, *rs], rs, [*rs[1:], 2 * rs[-1] - rs[-2]], strict=False)
            z = [math.log(2 * n[r] / (after - before)) for before, r, after in around]
            slope = statistics.linear_regression(list(map(math.log, rs)), z).slope
            table, switched = {}, False
            for r in rs:
                x, y = (r + 1) * n[r + 1] / n[r], (r + 1) * ((r + 1) / r) ** slope
                variance = (r + 1) ** 2 * n[r + 1] / n[r] ** 2 * (1 + n[r + 1] / n[r])
                switched |= not n[r + 1] or abs(x - y) <= 1.65 * variance**0.5
                table[r] = y if switched else x
            return table.get

        return self.turing(shape)

    def tally(self, other, depth):
        """N_r, and T_r in the other text's instances, scaled to the size of this text."""
        bins = {h: s for h, s in self.bins.items() if len(h) == depth and self.is_last(h)}
        found = Counter(bins[h][word] for h, word in other.instances if h in bins)
        scale = len(self.instances) / len(other.instances)
        return self.spectrum(bins, depth), Counter({r: t * scale for r, t in found.items()})

    def held(self, cutoff, tally):
        def adjusting(n, bins, depth):
            trained, t = tally(n, bins, depth)
            k = next(r for r in range(1, 99) if r > cutoff or not trained[r] * t[r]) - 1
            later = sum(t[r] for r in t if r > k)
            factor = later / sum(r * trained[r] for r in trained if r > k) if later else 1
            growth = sum(r * n[r] for r in n) / sum(r * trained[r] for r in trained)
            table = {r: t[r] / trained[r] for r in range(1, k + 1)} | {0: t[0] * growth / n[0]}
            return lambda r: table.get(r, r * factor)

        return self.one_level(adjusting)

    def leave_one_out(self, estimator):
        def tally(n, bins, _):
            left = [r - 1 for s in bins.values() if s.total() > 1 for r in s.values()]
            return n, Counter({r: (r + 1) * times for r, times in Counter(left).items()})

        return self.held(estimator.cutoff, tally)

    def held_out(self, estimator, other):
        return self.held(estimator.cutoff, lambda _, __, depth: self.tally(other, depth))

    def deleted(self, estimator, other):
        def tally(_, __, depth):
            (n, t), (m, u) = self.tally(other, depth), other.tally(self, depth)
            return n + m, t + u

        return self.held(estimator.cutoff, tally)

import numpy as np
import pytest


class Tables:
    """Seeded tables whose best learner and least error are known."""

    @staticmethod
    def tickets(rows, seed=0, classes=3, noise=0.05):
        """Half of a text's words belong to its class."""
        random = np.random.default_rng(seed)
        topic = random.integers(classes, size=rows)
        words = (300 ** random.random((rows, 8))).astype(int)
        text = [
            " ".join(f"t{kind}x{word}" if at % 2 else f"w{word}" for at, word in enumerate(line))
            for kind, line in zip(topic, words, strict=True)
        ]
        topic = np.where(random.random(rows) < noise, random.integers(classes, size=rows), topic)
        return {"text": text, "y": [f"topic{each}" for each in topic]}

    @staticmethod
    def rings(rows, seed=0):
        """No straight line helps."""
        random = np.random.default_rng(seed)
        a, b, c = random.normal(size=(3, rows))
        inside = (a**2 + b**2 < 1.4) ^ (random.random(rows) < 0.05)
        colour = random.choice(["red", "green", "blue"], rows)
        return {"a": a, "b": b, "c": c, "colour": colour, "y": np.where(inside, "in", "out")}

    @staticmethod
    def prices(rows, seed=0):
        """The noise has a standard deviation of 10."""
        random = np.random.default_rng(seed)
        area, town = random.uniform(30, 200, rows), random.integers(4, size=rows)
        price = area * (1 + town / 4) + random.normal(0, 10, rows)
        return {"area": area, "town": [f"town {each}" for each in town], "y": price.round()}

    @staticmethod
    def themes(rows, seed=0):
        random = np.random.default_rng(seed)
        has = random.random((rows, 4)) < 0.35
        names = np.array(["art", "bank", "cars", "dogs"])
        text = [
            " ".join([*(f"{it}{random.integers(9)}" for it in names[each]), "and so on"])
            for each in has
        ]
        return {"text": text, "y": [names[each].tolist() for each in has]}

    @staticmethod
    def entities(sentences, seed=0):
        """CoNLL columns, in which a name is known by its capitals and the word before it."""
        random, lines = np.random.default_rng(seed), []
        for _ in range(sentences):
            cue, kind = [("mr", "PER"), ("in", "LOC")][random.integers(2)]
            name = [f"N{each}" for each in random.integers(900, size=random.integers(1, 4))]
            lines += [f"w{each} O" for each in random.integers(50, size=3)] + [f"{cue} O"]
            lines += [f"{word} {'I' if at else 'B'}-{kind}" for at, word in enumerate(name)]
            lines += [". O", ""]
        return "\n".join(lines)


@pytest.fixture
def tables():
    return Tables

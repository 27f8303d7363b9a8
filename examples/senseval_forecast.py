"""Forecast a scikit-learn pipeline from a quarter of the data, and show the truth beside it.

    python examples/senseval_forecast.py FOLDER

FOLDER holds Senseval's `hard.pos`, `interest.pos`, `line.pos` and `serve.pos`, plain or gzipped,
as in NLTK's data. They were sense-tagged by Leacock, Towell, Voorhees, Chodorow and Miller, and by
Bruce and Wiebe.
"""

import re
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from xopen import xopen

import enuf

FOLDS = 10


def read_senses(path):
    with xopen(path, encoding="latin-1") as file:
        found = re.findall(r'(?s)senseid="(.*?)".*?<context>(.*?)</context>', file.read())
    return [re.sub(r"<.*?>", "", context) for _, context in found], [sense for sense, _ in found]


def main(folder):
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10, max_iter=1000))
    print("word       rows  error now  forecast    90% interval   truth")
    for path in sorted(Path(folder).glob("*.pos*")):
        texts, senses = read_senses(path)
        x, _, y, _ = train_test_split(texts, senses, train_size=0.25, random_state=0)

        # Cross-validation trains on nine tenths of everything, so that is the size to ask about.
        result = enuf.forecast(pipeline, x, y, at=(1 - 1 / FOLDS) * len(texts) / len(x))
        error = result.metrics["error"]
        (ahead,) = error.forecast

        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
        truth = 1 - np.mean(cross_val_score(pipeline, texts, senses, cv=folds))
        print(
            f"{path.name.partition('.')[0]:9}{len(x):6,}{error.now:11.1%}{ahead.value:10.1%}"
            f"{ahead.low:7.1%} to {ahead.high:5.1%}{truth:8.1%}"
        )


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2] / "shared/data/senseval")

"""No test may meet its own training, whatever the learner, and chance is no leak."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

import enuf
from enuf.base.arrays import offsets_of
from enuf.data.leaks.near_copies import find_copies, join

NOISE = 0.17


def rows(count=600, seed=0):
    """Only the colour tells anything, but the other columns let a learner know a row again."""
    random = np.random.default_rng(seed)
    blue = random.random(count) < 0.5
    table = {name: [f"{name}{it}" for it in random.integers(40, size=count)] for name in "abc"}
    y = np.where(blue ^ (random.random(count) < NOISE), "no", "yes")
    return pd.DataFrame({"colour": np.where(blue, "blue", "red"), **table, "y": y})


def reviews(count=500, seed=0):
    random = np.random.default_rng(seed)
    good = random.random(count) < 0.5
    words = (5000 ** random.random((count, 25))).astype(int)
    text = [
        f"{'good' if it else 'bad'} " + " ".join(f"w{each}" for each in line)
        for it, line in zip(good, words, strict=True)
    ]
    return pd.DataFrame({"text": text, "y": good ^ (random.random(count) < NOISE)})


def error(table, **options):
    return enuf.forecast(table, label="y", **options).metrics["error"].now


def shuffled(table, seed=1):
    return table.sample(frac=1, random_state=seed).reset_index(drop=True)


def with_id(table, name="id"):
    return table.assign(**{name: np.arange(len(table)) * 3 + 5})


BASE, TEXTS = rows(), reviews()
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1800) * 977, "s")
LEAKS = {
    "tripled": shuffled(pd.concat([BASE] * 3)),
    "tripled, with an id": with_id(shuffled(pd.concat([BASE] * 3))),
    "each export has its own time and code": shuffled(pd.concat([BASE] * 3)).assign(
        at=DAYS, key=[f"{n * 7919:x}-0" for n in range(1800)]
    ),
    "one class is oversampled": pd.concat(
        [BASE, BASE[BASE.y == "yes"].sample(300, replace=True, random_state=0)]
    ),
    "drawn with replacement": BASE.sample(2400, replace=True, random_state=0),
    "sorted by label, with a ticket number": with_id(BASE.sort_values("y"), "ticketId"),
}


@pytest.mark.parametrize("options", [{"learner": "bins"}, {"learner": "forest"}], ids=str)
@pytest.mark.parametrize("name", LEAKS)
def test_copies_and_ids_do_not_lower_the_error(name, options):
    assert NOISE - 0.04 < error(LEAKS[name], **options) < NOISE + 0.1


@pytest.mark.parametrize(
    "edit",
    [
        str.upper,
        "RT @bob: {}".format,
        lambda it: it.replace(" ", ",  ") + "!!",
        lambda it: it.rpartition(" ")[0],
    ],
)
def test_texts_that_were_edited_a_little_are_copies(edit):
    table = shuffled(pd.concat([TEXTS, TEXTS.assign(text=TEXTS.text.map(edit), source="b")]))
    assert error(table.fillna("a")) > NOISE - 0.03


@pytest.mark.parametrize("width", [5, 300])
def test_an_outside_learner_is_guarded_too(width):
    random = np.random.default_rng(0)
    X, order = random.normal(size=(400, width)), random.permutation(1200) % 400
    y = (X[:, 0] > 0) ^ (random.random(400) < NOISE)
    found = enuf.forecast(DecisionTreeClassifier(), X[order], y[order], threads=1)
    assert found.metrics["error"].now > NOISE and "800 rows are copies" in found.warnings[0]


def test_a_named_group_is_never_split():
    who = np.repeat(np.arange(5), 200)
    table = {"who": who, "device": who + 10, "y": [*map("abcde".__getitem__, who)]}
    assert min(error(table, group="who", bins="device"), error(table, group="who")) > 0.99


def test_a_label_that_moves_with_the_date_is_tested_on_later_rows():
    random = np.random.default_rng(0)
    day = np.repeat(np.arange(100), 10)
    blue = random.random(1000) < 0.5
    table = pd.DataFrame(
        {
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"),
            "blue": blue,
            "y": (day // 9 % 2 == 0),
        }
    )
    for each in table, shuffled(table), table.assign(date=table.date.dt.strftime("%d/%m/%Y")):
        found = enuf.forecast(each, label="y", target="error=10%")
        assert found.metrics["error"].now > 0.3 and "later rows" in " ".join(found.warnings)
    flipped = enuf.forecast(table.assign(y=blue ^ (day > 70)), label="y")
    assert "later rows" in " ".join(flipped.warnings)
    assert error(table.assign(date=day), time="date", learner="bins") > 0.3


def test_a_random_walk_is_not_filled_in_from_its_neighbours():
    X, y = np.arange(600.0)[:, None], np.random.default_rng(0).normal(size=600).cumsum()
    model, splits = KNeighborsRegressor(3), TimeSeriesSplit(5)
    right = -cross_val_score(model, X, y, cv=splits, scoring="neg_mean_squared_error").mean()
    asked, unasked = (
        enuf.forecast(model, X, y, cv=it, threads=1).metrics["squared_error"]
        for it in (splits, None)
    )
    assert asked.curve[-1].value == pytest.approx(right) and unasked.now > right / 5


@pytest.mark.parametrize("by_label", [False, True])
def test_frames_of_one_recording_are_held_out_together(by_label):
    random = np.random.default_rng(0)
    y = random.integers(2, size=120)
    X = np.repeat(random.normal(size=(120, 4)), 15, axis=0) + random.normal(0, 0.03, (1800, 4))
    y = np.repeat(np.sort(y) if by_label else y, 15)
    assert error({**dict(zip("abcd", X.T, strict=True)), "y": y}) > 0.3
    assert enuf.forecast(KNeighborsClassifier(1), X, y, threads=1).metrics["error"].now > 0.3


@pytest.mark.parametrize("order", [["y"], ["a"], ["colour", "a", "b"], ["y", "colour"], []])
def test_a_file_that_is_merely_sorted_has_no_stretches(order):
    found = enuf.forecast(rows(2000).sort_values(order), label="y", learner="linear")
    assert found.documents == 2000 and not found.warnings
    assert found.metrics["error"].now == pytest.approx(NOISE, abs=0.03)


def test_rows_that_agree_by_chance_are_not_copies():
    narrow = rows(5000)[["colour", "a", "y"]]
    assert enuf.forecast(narrow, label="y", bins="colour,a").documents == 5000
    short = pd.DataFrame(
        {"text": ["no cons at all", "too heavy to carry"] * 150, "y": [0, 1] * 150}
    )
    assert enuf.forecast(pd.concat([TEXTS.astype({"y": int}), short]), label="y").documents == 800


@settings(max_examples=4)
@given(
    st.integers(0, 99),
    st.sampled_from([2, 3]),
    st.permutations([*BASE.columns, "id"]),
    st.sampled_from(["csv", "jsonl", "parquet"]),
)
def test_copying_numbering_reordering_and_saving_leave_a_forecast_within_its_noise(
    tmp_path_factory, seed, copies, columns, format
):
    table, path = rows(500, seed), tmp_path_factory.mktemp("saved") / f"rows.{format}"
    changed = with_id(shuffled(pd.concat([table] * copies), seed))[list(columns)]
    if format == "jsonl":
        changed.to_json(path, orient="records", lines=True)
    else:
        getattr(changed, f"to_{format}")(path, index=False)
    plain, found = (
        enuf.forecast(it, label="y", at=(1, 10)).metrics["error"] for it in (table, path)
    )
    for ours, theirs in zip(plain.forecast, found.forecast, strict=True):
        assert ours.low <= theirs.value <= ours.high


def test_ppattach_stays_true_to_its_test_set(shared):
    options = {"label": "y", "columns": "id,v,n,p,o,y", "features": "v,n,p,o"}
    found = enuf.forecast(shared / "ppattach/training", **options).metrics["error"].now
    model = enuf.train(shared / "ppattach/training", **options)
    assert found == pytest.approx(model.evaluate(shared / "ppattach/test").error, abs=0.012)


def test_nursery_is_alike_by_design_even_in_its_own_order(shared):
    table = pd.read_csv(shared / "labelled/tables/nursery.csv.gz")
    for each in table, table.sort_values(list(table.columns.drop("label"))):
        found = enuf.forecast(each, label="label", learner="forest")
        assert found.documents == len(table) and found.metrics["error"].now < 0.007


@pytest.mark.parametrize(
    ("length", "edit"),
    [(6, str), (400, "On 3 May 2024: {}".format), (400, lambda it: it.replace("0 ", "0\n"))],
)
def test_copies_of_documents_do_not_lower_perplexity(length, edit):
    words = (3000 ** np.random.default_rng(0).random((12_000 // length, length))).astype(int)
    texts = [" ".join(f"w{each}" for each in line) for line in words]
    plain, copied = (
        enuf.forecast(it, order=3).metrics["cross_entropy"].now
        for it in (texts, texts + list(map(edit, texts)) * 2)
    )
    assert copied == pytest.approx(plain, abs=0.1)


def test_min_hash_finds_the_pairs_whose_shingles_overlap():
    random = np.random.default_rng(0)
    texts = random.integers(5000, size=(300, 60))
    near, far = texts.copy(), texts.copy()
    near[:, 30], far[:, ::3] = 0, 1
    first = find_copies(np.concatenate([texts, near, far]).ravel(), offsets_of(np.full(900, 60)))
    assert (first[300:600] == np.arange(300)).mean() > 0.97
    assert (np.delete(first, np.s_[300:600]) == np.r_[:300, 600:900]).all()


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19))))
def test_joined_sets_are_named_by_their_first_member(pairs):
    first, plain = np.arange(20), list(range(20))
    join(first, *np.array(pairs, int).reshape(-1, 2).T.copy())
    for a, b in pairs:
        low, high = sorted((plain[a], plain[b]))
        plain = [low if each == high else each for each in plain]
    assert first.tolist() == plain

"""The default bins, and the notices, on tables whose least error is 10%."""

import numpy as np
import pandas as pd
import pytest

import enuf

SIZE = 3000
RANDOM = np.random.default_rng(0)
A, B, NOISE = RANDOM.integers(6, size=(3, SIZE))
X = RANDOM.normal(50, 10, SIZE).round(3)
FLIPPED = RANDOM.random(SIZE) < 0.1
Y = (A % 2 == 0) ^ FLIPPED
IDS = np.arange(SIZE)


def chosen(table, **options):
    levels = enuf.Classifier(label="y", learner="bins", **options).fit(table).info()["levels"]
    return {each.partition(":")[0] for each in levels[0].split(",")}


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ({"id": IDS, "noise": NOISE, "x": X, "a": A, "list": [[1]] * SIZE, "y": Y}, {"a"}),
        ({"x": X, "noise": NOISE, "y": (X > 52) ^ FLIPPED}, {"x"}),
        ({"x": [f"{x}".replace(".", ",") for x in X], "y": (X > 52) ^ FLIPPED}, {"x"}),
        ({"key": IDS, "a": A, "b": B, "y": Y ^ (B % 2 == 0)}, {"a", "b"}),
        ({"a": A, "gaps": np.where(B < 3, None, NOISE), "y": Y}, {"a"}),
        ({"row": IDS, "a": A[np.argsort(Y)], "y": np.sort(Y)}, {"a"}),
        (pd.DataFrame({"a": A, "b": B, "y": Y}).astype("category"), {"a"}),
    ],
)
def test_the_default_bins_find_the_columns_that_matter(table, columns):
    assert chosen(table) == columns
    found = enuf.forecast(table, label="y", learner="bins")
    assert found.metrics["error"].now == pytest.approx(0.1, abs=0.02)
    assert "chosen from the data" in found.warnings[0]


def test_a_column_that_only_names_the_group_is_not_chosen():
    who = IDS % 60
    table = {"who": who, "town": who + 100, "a": A, "y": np.where(B < 4, who % 2 == 0, Y)}
    assert chosen(table, group="who") == {"a"}


def test_free_text_makes_no_bins():
    text = [f"Note{row} {'good' if a % 2 else 'bad'}" for row, a in enumerate(A)]
    for table in {"text": text, "y": Y}, {"id": IDS, "b": B, "text": text, "y": Y}:
        with pytest.raises(enuf.UsageError, match=r"'text' is free text.*--learner auto"):
            chosen(table)
    model = enuf.Classifier(label="y", learner="bins").fit({"a": A, "text": text, "y": Y})
    assert model.notices[0].endswith("data: a. Free text is not used: text")


def test_steps_hold_numbers_and_leave_other_cells():
    model = enuf.Classifier("x:step0.1").fit({"x": ["0.3", "0.29", "-0.01", "NA"]}, list("abcd"))
    assert list(model.predict({"x": ["0,39", "2e-1", "-0.1", "NA"]})) == list("abcd")


def test_the_luckiest_of_many_useless_columns_is_not_chosen():
    table = pd.DataFrame(np.random.default_rng(0).integers(4, size=(300, 200)))
    assert chosen(table.assign(y=Y[:300])) == {"0"}


def test_a_data_frame_and_its_csv_agree(tmp_path):
    frame = pd.DataFrame({"a": [1, 2, 2, None], "y": [True, False, False, False]})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    for training, test in (frame, path), (path, frame):
        assert enuf.Classifier("a", label="y").fit(training).score(test) == 1


def test_a_target_is_not_unreachable_for_want_of_a_column_that_was_left_out():
    random = np.random.default_rng(0)
    a, fine = random.integers(2, size=150), random.integers(1500, size=150)
    table = {"a": a, "fine": [f"w{each}" for each in fine], "y": a ^ (fine % 5 == 0)}
    found = enuf.forecast(table, label="y", learner="bins", target="error=5%")  # both: a floor of 0
    assert found.facts["chain"] == "a" and found.target.verdict == "unknown"


def test_options_that_the_labels_rule_out_are_refused():
    with pytest.raises(enuf.UsageError, match="cannot be the label"):
        chosen({"a": A, "y": Y}, group="y")
    with pytest.raises(enuf.UsageError, match="two different labels"):
        enuf.forecast({"a": A, "y": A * 0}, label="y", noise=0.1)


def test_a_label_alone_is_refused():
    with pytest.raises(enuf.DataError, match="no column beside 'y'"):
        chosen({"y": Y})


@pytest.mark.parametrize(
    ("table", "notice"),
    [
        ({"a": A, "b": B, "y": Y}, None),
        ({"a": A, "y": (A == 0) & FLIPPED}, "Always answering 'false'"),
        ({"a": A, "y": ["ok"] * SIZE}, "Every row has the same label"),
        ({"a": A, "y": np.where(Y, "caf\u00e9", "cafe\u0301")}, "has the same label"),
        (
            pd.concat([pd.DataFrame({"a": A, "x": X, "id": IDS, "y": Y})] * 2),
            "3,000 rows are copies",
        ),
    ],
)
def test_a_misleading_error_is_pointed_out(table, notice):
    warnings = enuf.forecast(table, label="y", bins="a").warnings
    assert notice in " ".join(warnings) if notice else not warnings


def test_error_is_not_split_at_a_floor_that_is_unknown():
    sources = enuf.forecast({"id": IDS, "y": Y}, label="y", bins="id").sources
    assert [each.share for each in sources] == pytest.approx([0, 0, 1], abs=0.05)

"""A column as numbers, times and classes."""

from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf import DataError, read_table

NAN = np.nan
MANY = [f"{number}.5" for number in range(40)]


def column(cells):
    return read_table({"x": cells})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "NA", "?", "", "-2e3", "#N/A", "null", "-"], [1.5, *[NAN] * 3, -2e3, *[NAN] * 3]),
        (["1,234.50", " 12 ", "+3"], [1234.5, 12, 3]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["$12", "-$1,200.50", "($3)", "$ 4", "$-5"], [12, -1200.5, -3, 4, -5]),
        (["$1,200", "$45,000"], [1200, 45000]),
        (["1\u202f234,50\u00a0€", "7 €"], [1234.5, 7]),
        (["Rs. 12", "Rs.1,500.5"], [12, 1500.5]),
        (["12 kg", "7.5KG", "9"], [12, 7.5, 9]),
        (["1 day", "2 days"], [1, 2]),
        (["80 m²", "95 m²"], [80, 95]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["950", "1.2k", "3M"], [950, 1200, 3e6]),
        (["<0.5", "90+", "~7"], [0.5, 90, 7]),
        (["١٢", "１３"], [12, 13]),
        (["1.234", "250", "731", "980"], [1234, 250, 731, 980]),
        (["1.234", "7.001", "999"], [1.234, 7.001, 999]),
        ([f"{n},000" for n in range(30, 60)], range(30_000, 60_000, 1000)),
        ([*MANY, "refused"], [*map(float, MANY), NAN]),
        ([1.5, None, np.inf], [1.5, NAN, NAN]),
        ([Decimal("1.50"), None], [1.5, NAN]),
        (pd.Categorical([3, 4]), [3, 4]),
    ],
)
def test_a_column_of_numbers(cells, expected):
    np.testing.assert_allclose(column(cells).as_numbers("x"), expected)
    np.testing.assert_array_equal(column(cells).as_numbers("x"), column(cells).numbers("x"))


@pytest.mark.parametrize(
    "cells",
    [
        ["a26", "a25"],
        ["007", "120"],
        [True, False],
        ["True", "False"],
        ["NA", ""],
        ["1", "2", "many"],
        ["6 months", "1 year"],
        [f"{row}{seat}" for row in range(1, 30) for seat in "ABC"],
        [*MANY, "V45"],
        ["2024-01-31", "2024-02-01"],
        ["31.01.2024"],
        ["10.0.0.1", "192.168.0.1"],
        ["18-25", "26-35"],
        [[1.0, 2.0]],
        [date(2024, 1, 1)],
    ],
)
def test_a_column_of_something_else(cells):
    assert column(cells).as_numbers("x") is None


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "1,234"], "row 2, column 'x': '1,234' could be 1234 or 1.234"),
        ([*MANY, "3,5"], "row 41, column 'x': '3,5' has another decimal mark"),
        ([*MANY, "about 7"], "row 41, column 'x': 'about 7' is not a number"),
        ([*MANY, "3..5"], "row 41, column 'x': '3..5' is not a number"),
        ([f"{it} kg" for it in MANY] + ["9 lb"], "row 41, column 'x': '9 lb' is not in kg"),
    ],
)
def test_doubtful_numbers_are_refused_and_not_made_categories(cells, message):
    with pytest.raises(DataError, match=message):
        column(cells).as_numbers("x")


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_any_amount_is_read_back_in_any_locale(cents, marks):
    cells = [f"{it / 100:,.2f}".translate(str.maketrans(",.", marks)) for it in cents]
    assert column(cells).as_numbers("x").tolist() == [it / 100 for it in cents]


def test_bins_treat_written_numbers_as_plain_ones(tmp_path):
    prices = np.random.default_rng(0).integers(100, 5000, 400)
    labels = np.where(prices > 2048, "high", "low")
    plain = enuf.Classifier().fit({"price": prices}, labels)
    for form in "{:,}", "{:,}.00 kg", "${:,}":
        written = {"price": [form.format(price) for price in prices]}
        enuf.Classifier().fit(written, labels).save(tmp_path / "m.enuf")
        model = enuf.load(tmp_path / "m.enuf")
        assert model.info() == plain.info()
        assert model.predict({"price": ["3,001"]}).tolist() == ["high"]


def moment(*fields):
    return datetime(*fields, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31.01.24"],
        *["Jan 31, 2024", "January 31st, 2024", "31-Jan-24", "31JAN2024", "2024年1月31日"],
        *["Wednesday, 31 January 2024", "1/31/2024 12:00\u202fAM", "2024-01-31T05:30:00+05:30"],
        *[
            "2024-01-31T00:00:00.000Z",
            "Tue, 30 Jan 2024 19:00:00 EST",
            "30/Jan/2024:17:00:00 -0700",
        ],
        *["Wed Jan 31 00:00:00 +0000 2024", "1/30/2024 8:30 PM -03:30", "2024-01-31 00:00:00 UTC"],
        *[date(2024, 1, 31), pd.Timestamp("2024-01-31 01:00", tz="Europe/Paris")],
    ],
)
def test_a_date_however_it_is_written(cell):
    gap = "N/A" if isinstance(cell, str) else None
    np.testing.assert_array_equal(column([cell, gap]).as_times("x"), [moment(2024, 1, 31), NAN])


def test_the_whole_column_settles_the_order_of_day_and_month():
    early = ["01/02/2024"] * 2000
    assert column([*early, "13/02/2024"]).as_times("x")[0] == moment(2024, 2, 1)
    assert column([*early, "02/13/2024"]).as_times("x")[0] == moment(2024, 1, 2)
    assert column(early).as_times("x") is None
    assert column(["13/02/2024", "02/13/2024"]).as_times("x") is None


@pytest.mark.parametrize(
    "cell", ["2024", "20240131", 20240131, "2024.01", "1.2.10", "2023-02-29", "May", "12:30", ""]
)
def test_what_is_not_a_date(cell):
    assert column([cell]).as_times("x") is None


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1|1.0|0.0|0|0.0", "1|1|0.0|0.0|0.0"),
        ("Yes|yes|YES |yes|no|No", "yes|yes|yes|yes|no|no"),
        ("yes|no|Y|TRUE|0", "yes|no|yes|yes|no"),
        ("y|Y|n", "y|y|n"),
        ("caf\u00e9|cafe\u0301|cafe", "caf\u00e9|caf\u00e9|cafe"),
        ("a|A|b|?|!", "a|A|b|?|!"),
        ("1.1|1.10|007|7", "1.1|1.10|007|7"),
        ("yes|NA|#N/A|NaN|?|no", "yes|||||no"),
        ("YES|NO|NA", "YES|NO|"),
        ("EU|NA|APAC", "EU|NA|APAC"),
        ("+|-|None|N/A", "+|-|None|N/A"),
    ],
)
def test_a_column_as_classes(cells, expected):
    labels = column(cells.split("|")).labels("x")
    names = [*labels.values.to_pylist(), ""]
    assert [names[each] for each in labels.ids] == expected.split("|")


def test_spellings_that_may_be_two_classes_are_listed():
    with pytest.raises(DataError, match="Co, CO differ only by case"):
        column(["Co", "Fe", "CO"]).labels("x")


def test_a_test_set_may_spell_its_labels_another_way():
    model = enuf.Classifier("x").fit({"x": ["a", "b"]}, ["Spam", "Ham"])
    assert model.score({"x": ["a", "b", "a"]}, ["SPAM", "ham", "NA"]) == 1


@pytest.mark.parametrize(
    "cells",
    [
        [12345678901.0, 12345678902.0],
        [1e-5, 2.5e-7],
        [True, False],
        pd.to_datetime(["2024-01-31", "2024-02-01"]),
        pd.to_datetime(["2024-01-31 00:00:00.000", "2024-02-01 10:30:00.250"]),
        pd.to_datetime(["2024-01-31", "2024-02-01"]).tz_localize("Europe/Paris"),
        pd.to_datetime(["2024-01-31", "2024-02-01"], utc=True),
    ],
)
def test_a_frame_and_its_csv_agree(tmp_path, cells):
    frame, path = pd.DataFrame({"x": cells, "y": ["a", "b"]}), tmp_path / "t.csv"
    frame.to_csv(path, index=False)
    for seen, new in (frame, path), (path, frame):
        assert enuf.Classifier("x", label="y").fit(seen).predict(new).tolist() == ["a", "b"]


def test_categories_as_polars_gives_them():
    cells = pa.DictionaryArray.from_arrays(
        pa.array([1, None, 0], pa.uint32()), pa.array(["a", "b"], pa.string_view())
    )
    assert read_table(pa.table({"x": cells})).texts("x") == ["b", "", "a"]

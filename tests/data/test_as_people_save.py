"""The same orders, as different people and programs would save them, give the same columns."""

import gzip
import json
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import pytest

from enuf import read_table

RANDOM = np.random.default_rng(0)
PRICES = (RANDOM.integers(100, 900_000, 60) / 100).tolist()
GRAMS = RANDOM.integers(1000, 90_000, 60).tolist()
DAYS = [datetime(2024, 1, 1) + timedelta(5 * day) for day in range(60)]
LABELS = ["late"] * 25 + ["on time"] * 35
ORDERS = list(zip(DAYS, PRICES, GRAMS, LABELS, strict=True))


def german_excel(path):
    def german(number, form):
        return format(number, form).translate(str.maketrans(",.", ".,"))

    rows = [f"{d:%d.%m.%Y};{german(p, ',.2f')} €;{german(g, ',')};{y}" for d, p, g, y in ORDERS]
    total = f"Summe;{german(sum(PRICES), ',.2f')} €;;"
    lines = ["\ufeffBestellungen;;;", ";;;", "Day;Price;Grams;Label", *rows, ";;;", total]
    path.write_text("\r\n".join(lines), "utf-8")


def american_form(path):
    rows = [
        f'{d.month}/{d.day}/{d:%y} 12:00 AM, "${p:,.2f}", "{g:,} g", {y if g % 5 else y.title()}'
        for d, p, g, y in ORDERS
    ]
    path.write_text("\n".join(["day, price, grams, label", *rows]))


def database_dump(path):
    rows = [f"{d:%d-%b-%Y} 00:00:00+00|{p:e}|+{g}|{y:<10}|".upper() for d, p, g, y in ORDERS]
    path.write_bytes(gzip.compress("\n".join(["DAY|PRICE|GRAMS|LABEL|", *rows]).encode()))


def sheet_for_each_half(path):
    book = openpyxl.Workbook()
    book.active.append(["Typed in by hand"])
    for title, orders in ("H1", ORDERS[:20]), ("H2", ORDERS[20:]):
        sheet = book.create_sheet(title)
        sheet.append(["day", "price", "grams", "label"])
        for d, p, g, y in orders:
            sheet.append([d if g % 2 else f"{d:%b %d, %Y}", p if g % 3 else f"{p:,.2f}", g, y])
    book.save(path)


def partitioned_json(path):
    for label in "late", "on time":
        (folder := path / f"label={label.replace(' ', '%20')}").mkdir(parents=True)
        rows = [
            {"day": f"{d:%Y-%m-%dT01:00+01:00}", "price": p if g % 2 else str(p), "grams": g}
            for d, p, g, y in ORDERS
            if y == label
        ]
        (folder / "part-0.json").write_text("\n".join(map(json.dumps, rows)))
    (path / "_SUCCESS").touch()


@pytest.mark.parametrize(
    "save", [german_excel, american_form, database_dump, sheet_for_each_half, partitioned_json]
)
def test_the_columns_are_those_of_the_clean_table(tmp_path, save):
    save(tmp_path / "orders")
    table = read_table(tmp_path / "orders", wanted=["label"])
    assert table.as_numbers("price").tolist() == PRICES
    assert table.as_numbers("grams").tolist() == GRAMS
    assert table.as_times("day").tolist() == [it.replace(tzinfo=UTC).timestamp() for it in DAYS]
    assert table.labels("label").ids.tolist() == [0] * 25 + [1] * 35

"""Every row, column, sheet and file is read, or the table is refused."""

import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf import DataError, read_table


def written(folder, name, text):
    (path := folder / name).write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(("name", "cut"), [("t.tsv", "\t"), ("t.csv", ",")])
def test_a_quotation_mark_swallows_no_rows(tmp_path, name, cut):
    words = ['"it', "was", 'over"', "she", '"said', "so", 'now"']
    text = f"word{cut}y\n" + "".join(f"{word}{cut}a\n" for word in words)
    assert read_table(written(tmp_path, name, text)).texts("word") == words


def test_a_quoted_cell_of_several_lines_stays_one(tmp_path):
    path = written(tmp_path, "t.tsv", 'id\ttext\ty\n1\t"a\nb\n\nc"\tx\n2\td\tx\n')
    assert read_table(path).texts("text") == ["a\nb\n\nc", "d"]


@given(st.lists(st.text('a ,"\n', min_size=1, max_size=8), min_size=1, max_size=5), st.booleans())
def test_a_short_row_changes_no_other_cell(tmp_path_factory, cells, padded):
    quoted = ['"' + cell.replace('"', '""') + '"' for cell in cells]
    rows = "".join(f"1,{' ' * padded}{cell}{' ' * padded},z\n2\n" for cell in quoted)
    table = read_table(written(tmp_path_factory.getbasetemp(), "short.csv", f"n,text,y\n{rows}"))
    assert table.texts("text")[::2] == cells
    assert table.texts("n") == ["1", "2"] * len(cells)


@pytest.mark.parametrize("name", ["wnut.conll", "train.tsv", "train.txt"])
def test_sentences_with_tabs_are_read_as_with_spaces(tmp_path, name):
    text = '# id 7\nNew York\tB-city\nsaid\tO\n"\tO\n\n' * 3
    table = read_table(written(tmp_path, name, text))
    assert table.texts("1") == ["New York", "said", '"'] * 3
    assert table.sentences.tolist() == [0, 3, 6]


def test_blank_lines_in_a_table_make_no_sentences(tmp_path):
    table = read_table(written(tmp_path, "t.tsv", "word\tlabel\n" + "a\tx\nb\ty\n\n" * 5))
    assert (table.names, table.rows, table.sentences) == (["word", "label"], 10, None)


def test_files_that_name_a_column_differently_are_refused(tmp_path):
    written(tmp_path, "a.csv", "colour,y\nred,1\n")
    written(tmp_path, "b.csv", "color,y\nred,1\n")
    with pytest.raises(
        DataError, match=r"b\.csv has a column 'color', where .*a\.csv has 'colour'"
    ):
        read_table(tmp_path)


def test_a_workbook_is_read_as_excel_shows_it(tmp_path):
    book, header = openpyxl.Workbook(), ["text", "n", "y"]
    book.active.sheet_state = "hidden"
    sheets = {
        "Sheet": [header, ["old", 0, "x"]],
        "Totals": [["y", "rows"], ["a", 1]],
        "2023": [header, ["one_x000D_\ntwo", 1, "a"], ["b", "#DIV/0!", "#N/A"]],
        "2024": [["Title"], [], header, ["c", 2.5, "b"]],
    }
    for title, rows in sheets.items():
        sheet = book[title] if title in book else book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.active = 1
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", wanted=["y"])
    found = [table.texts(name) for name in header]
    assert found == [["one\ntwo", "b", "c"], ["1", "", "2.5"], ["a", "", "b"]]
    assert table.place(2).endswith("t.xlsx, sheet '2024', row 4")
    assert table.notices[0].endswith("were left out: Totals")


@pytest.mark.parametrize(
    "text", ['word\ncat\n""\noak\n', "word\ncat\n\noak\n\n", "word,n\ncat,1\n\n,\noak,2\n"]
)
def test_each_row_gets_a_prediction(tmp_path, text):
    model = enuf.Classifier("word").fit({"word": ["cat", "oak", "elm"]}, ["pet", "tree", "tree"])
    assert model.predict(written(tmp_path, "new.csv", text)).tolist() == ["pet", "tree", "tree"]


def test_a_spark_folder_is_read_as_pyarrow_reads_it(tmp_path):
    rows = pa.table({"x": [1, 2, 3], "label": ["a/b", "c", None]})
    pyarrow.parquet.write_to_dataset(rows, tmp_path, partition_cols=["label"])
    pyarrow.parquet.write_to_dataset(rows, tmp_path / "_temporary" / "0")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "label=__HIVE_DEFAULT_PARTITION__").rename(tmp_path / "label=d")
    table = read_table(tmp_path, wanted=["label"])
    expected = pyarrow.dataset.dataset(tmp_path, partitioning="hive").to_table().to_pydict()
    assert {name: cells.to_pylist() for name, cells in table.cells.items()} == expected
    assert table.notices == ()


def test_json_as_python_writes_it(tmp_path):
    ids = [2**64 + step for step in range(3)]
    records = [{"meta": {"id": it, "note": "\ud83d"}, "score": float("nan"), "y": 1} for it in ids]
    table = read_table(written(tmp_path, "t.jsonl", "\n".join(map(json.dumps, records))))
    assert table.texts("meta.id") == list(map(str, ids))
    assert table.texts("score") == [""] * 3


def test_rows_inside_one_json_object(tmp_path):
    frame = pd.DataFrame({"x": ["a", "b"], "y": ["c", "d"]})
    for text in frame.to_json(), json.dumps({"v": 1, "data": frame.to_dict("records")}, indent=1):
        assert read_table(written(tmp_path, "t.json", text), wanted=["y"]).texts("y") == ["c", "d"]


def test_lists_stay_lists(tmp_path):
    written(tmp_path, "a.jsonl", '{"y": ["a", "b"], "v": [0.5, 1]}\n{"y": "c", "v": [1, 2]}\n')
    written(tmp_path, "b.jsonl", '{"y": "d", "v": [3, 4]}\n' * 2)
    cells = read_table(tmp_path).cells
    assert cells["y"].to_pylist() == [["a", "b"], ["c"], ["d"], ["d"]]
    assert cells["v"].to_pylist() == [[0.5, 1], [1, 2], [3, 4], [3, 4]]

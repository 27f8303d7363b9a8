import gzip
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf import DataError, EnufError, UsageError
from enuf.data.formats import TABLE_FORMATS
from enuf.data.tables.read import read_table

CLEAN = {"word": ["a", "NA", "007"], "label": ["x", "null", "x"]}


def cells(table):
    """Each column as the texts that become bins and labels."""
    columns = {name.lower(): table.column(name) for name in table.names}
    return {
        name: [column.values[each].as_py() if each >= 0 else None for each in column.ids]
        for name, column in columns.items()
    }


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "word,label\na,x\nNA,null\n007,x\n",
        "\ufeffword,label\r\na,x\r\nNA,null\r\n007,x",
        "word,label\ra,x\rNA,null\r007,x\r",
        "word;label\na;x\nNA;null\n007;x\n",
        "sep=;\nword;label\na;x\nNA;null\n007;x\n",
        "word\tlabel\na\tx\nNA\tnull\n007\tx\n",
        '"word"\t"label"\n"a"\t"x"\n"NA"\t"null"\n"007"\t"x"\n',
        '"word", "label"\n"a", "x" \n"NA", "null"\n"007", "x"\n',
        "My rows\n\nword,label\na,x\nNA,null\n007,x\n",
        "My rows,\n,\nword,label\na,x\nNA,null\n007,x\n",
        "\nword,label\n\na,x\n,\nNA,null\n \n007,x\n\n",
        " Word , LABEL\n a ,x\nNA,null\n007,x\u00a0\n",
        "```csv\nword,label\na,x\nNA,null\n007,x\n```\n",
        "word,label,,\na,x\nNA,null,,,\n007,x,\n",
        "word,label\na,x\nword,label\nNA,null\n007,x\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert cells(read(text, "T (1).CSV")) == CLEAN


def test_every_container_gives_the_same_cells(read, tmp_path, monkeypatch):
    text = "word,label\na,x\nNA,null\n007,x\n"
    records = [dict(zip(CLEAN, row, strict=True)) for row in zip(*CLEAN.values(), strict=True)]
    pyarrow.parquet.write_table(pa.table(CLEAN), tmp_path / "t.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet()
    for row in [["Title"], [], list(CLEAN), *zip(*CLEAN.values(), strict=True)]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
    )
    tables = [
        read(gzip.compress(text.encode()), "t.csv.gz"),
        read(text.encode("utf-16"), encoding="utf-16"),
        read(pd.DataFrame(CLEAN).to_json(orient="records", lines=True), "t.jsonl"),
        read(pd.DataFrame(CLEAN).to_json(orient="records", indent=2), "t.json"),
        read("label word\nx a\nnull NA\nx 007\n", "t.txt", wanted=["label"]),
        read("label,word\nx,a\nnull,NA\nx,007\n", columns="word,label"),
        read("a,x\nNA,null\n007,x\n", columns="word,label"),
        read("a x\nNA  null\n007 x\n", "t", columns="word,label"),
        *map(read_table, [tmp_path / "t.parquet", tmp_path / "t.xlsx", "-", CLEAN, records]),
        *map(read_table, [pd.DataFrame(CLEAN), pd.DataFrame(CLEAN).astype("category")]),
        read_table(pa.table(CLEAN)),
        read_table(list(zip(*CLEAN.values(), strict=True)), columns=list(CLEAN)),
    ]
    assert [cells(table) for table in tables] == [CLEAN] * len(tables)


def test_quotes_hold_line_breaks_but_are_words_in_a_corpus(read):
    assert read('a,b\n"one,\n""two""",x\n').texts("a") == ['one,\n"two"']
    assert read('a\tb\n"\tP\nhi\tW\n"\tP\n', "t.tsv").texts("a") == ['"', "hi", '"']
    assert read('a\tb\n"so\tx\n', "t.tsv").texts("a") == ['"so']
    assert read('a,b\n5" nail,x\n6" nail,y\n').texts("a") == ['5" nail', '6" nail']


def test_short_rows_and_nulls_are_missing(read):
    assert cells(read("a,b\n1\n2,\n3,x\n"))["b"] == [None, None, "x"]
    records = '{"a": 1, "d": "2020-01-01"}\n\n{"a": "1"}\n{"a": null}\n'
    assert cells(read(records, "t.jsonl")) == {
        "a": ["1", "1", None],
        "d": ["2020-01-01", None, None],
    }
    assert cells(read_table({"a": np.array([1.0, np.nan]), "b": [True, None]})) == {
        "a": ["1", None],
        "b": ["true", None],
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "a,b\n1,2\n1,2,3\n1,2\n", "t.csv, row 3: more cells"),
        ("t.csv", 'a,b\n1,2\n"1,2\n3,4\n', "t.csv, line 3: a quotation mark"),
        ("t.csv", b"a,b\n1,\xe9\n", "t.csv, line 2: not utf-8 .* --encoding"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", "", "no rows"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "t.jsonl, line 2: not JSON"),
        ("t.jsonl", '{"a": 1}\n7\n', "t.jsonl, line 2: not a JSON object"),
        ("t.parquet", "a,b", "not a readable Parquet"),
        ("t.xlsx", "a,b", "not a readable .xlsx"),
        ("t.conllu", "# c\n1\ta\n", "t.conllu, line 2: 2 columns instead of 10"),
        ("t.tagged", "a/x b/y\nc\n", "t.tagged, line 2: 'c' is not word/TAG"),
        ("t.columns", "a b\nc\n", "t.columns, line 2: 1 columns instead of 2"),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_cause(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(content, name)


def workbook(*cells):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [list(CLEAN), *zip(*CLEAN.values(), strict=True)]:
        book.active.append(row)
    for place, value in cells:
        book.active[place] = value
    book.save(saved)
    return saved.getvalue()


def test_a_note_beside_a_sheet_is_a_column(read):
    found = cells(read(workbook(("D3", "check this")), "t.xlsx", wanted=["label"]))
    assert found == CLEAN | {"4": [None, "check this", None]}


def test_a_small_file_cannot_make_a_huge_grid(read):
    for name, content in [
        ("t.xlsx", workbook(("XFD9000", "stray"))),
        ("t.csv", "a," * 5000 + "\n" * 5000),
    ]:
        with pytest.raises(DataError, match="99% of the cells are absent"):
            read(content, name)


def test_a_library_s_complaint_is_cut_to_one_line(read, monkeypatch):
    def complain(*_, **__):
        raise ValueError("no sheets\nPlease see the exception")

    monkeypatch.setattr(openpyxl, "load_workbook", complain)
    with pytest.raises(DataError, match=r"workbook \(no sheets\)$"):
        read(workbook(), "t.xlsx")


def test_fields_nest_to_any_depth(read):
    table = read('{"a": {"b": {"c": "2020-01-01"}}, "y": 1}\n', "t.jsonl")
    assert cells(table) == {"a.b.c": ["2020-01-01"], "y": ["1"]}


def test_a_number_too_large_to_hold_is_refused(read):
    with pytest.raises(DataError, match=r"row 2.*is not a number"):
        read("a,b\n1e999,1\n").numbers("a")


def test_a_failed_run_is_a_gap_among_numbers(read):
    table = read("a;b;c\nNaN;N/A;NA\n0,5;1.000;1,125\n")
    found = [table.numbers("a"), table.numbers("b", whole=True), table.numbers("c")]
    np.testing.assert_array_equal(found, [[np.nan, 0.5], [np.nan, 1000], [np.nan, 1.125]])


def test_a_data_frame_keeps_its_intervals_and_doubled_names():
    frame = pd.DataFrame({"age": pd.cut([5, 15, np.nan], [0, 10, 20])})
    assert cells(read_table(frame)) == {"age": ["(0.0, 10.0]", "(10.0, 20.0]", None]}
    with pytest.raises(UsageError, match="several columns are named 'a'"):
        read_table(pd.DataFrame([[1, 2]], columns=["a", "a"])).column("a")


def test_what_pyarrow_lets_through_is_caught(read, tmp_path):
    ids = [str(2**64 - 2), str(2**64 - 1)]
    assert read("".join(f'{{"a": {each}}}\n' for each in ids), "t.jsonl").texts("a") == ids
    assert read_table({"a": iter([1, "x"])}).texts("a") == ["1", "x"]
    broken = pa.table({"a": pa.array([b"\xff"]).view(pa.string())})
    pyarrow.parquet.write_table(broken, tmp_path / "t.parquet")
    with pytest.raises(DataError, match="not a readable Parquet"):
        read_table(tmp_path / "t.parquet")


def test_a_wrong_or_doubled_name_lists_the_real_ones(read):
    with pytest.raises(UsageError, match="no column is named 'lable'; the columns are word, label"):
        read("word,label\na,x\n", wanted=["lable"])
    with pytest.raises(UsageError, match="several columns are named 'a'"):
        read("a,a,a,b\n1,2,3,4\n").column("a")


def test_the_header_is_not_taken_from_the_data(read):
    assert read(",a\n0,x\n1,y\n").names == ["1", "a"]
    assert read("Made,today\n\nword,label\na,x\nb,y\n", wanted=["label"]).rows == 2
    with pytest.raises(UsageError, match="the columns are word, label"):
        read("word,label\na,x\nb,y\n", wanted=["y"])


def test_conllu_keeps_only_words(read):
    def line(id, form, upos="X"):
        return "\t".join([id, form, "_", upos, *"______"])

    lines = [
        *["# newdoc id = a", "# text = ...", line("1-2", "don't", "_"), line("1", "do")],
        *[line("2", "n't"), line("2.1", "gone"), "", line("1", "10 000"), line("2", "_", "_"), ""],
        *["# newdoc", line("1", "#")],
    ]
    table = read("\n".join(lines), "no-extension")
    assert cells(table)["form"] == ["do", "n't", "10 000", "_", "#"]
    assert cells(table)["upos"] == ["X", "X", "X", None, "X"]
    assert (table.sentences.tolist(), table.documents.tolist()) == ([0, 2, 4], [0, 4])


def test_a_tagged_folder_leaves_out_its_notes(tmp_path):
    files = {
        "a1": "\n\t1/2/cd cup/nn\n\ngo/vb\n",
        "a2": "up/rp",
        "README": "a/b",
        "cats.txt": "a1 x",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    table = read_table(tmp_path)
    assert cells(table) == {"word": ["1/2", "cup", "go", "up"], "tag": ["cd", "nn", "vb", "rp"]}
    assert (table.sentences.tolist(), table.documents.tolist()) == ([0, 2, 3], [0, 3])
    assert table.notices == ("left out, as they are not tables: README, cats.txt",)
    assert table.place(3).endswith("a2, line 1")


def test_files_are_joined_by_column_name(tmp_path):
    (tmp_path / "1.csv").write_text("word,label\na,x\n")
    (tmp_path / "2.tsv").write_text("Label\tword\textra\nnull\tNA\t1\nx\t007\t2\n")
    assert cells(read_table(tmp_path)) == CLEAN | {"extra": [None, "1", "2"]}


@pytest.mark.parametrize(
    ("written", "whole", "expected"),
    [
        (["0,5", "1,234"], False, [0.5, 1.234]),
        (["0.5", "1.234", ""], False, [0.5, 1.234, np.nan]),
        (["1,234.5", "1,234"], False, [1234.5, 1234]),
        (["1.234,5", "1 234"], False, [1234.5, 1234]),
        (["1.000", "500"], True, [1000, 500]),
        (["1,000", "1,00,000"], True, [1000, 100000]),
        (["1'000", "1e3"], True, [1000, 1000]),
        (["12,5 %", "7%"], False, [0.125, 0.07]),
        (["\u22120,25", ",5"], False, [-0.25, 0.5]),
        (["7.123", "6.987"], False, [7.123, 6.987]),
    ],
)
def test_numbers_as_people_type_them(written, whole, expected):
    np.testing.assert_allclose(read_table({"n": written}).numbers("n", whole=whole), expected)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["1", "1,234"], "row 2, column 'n': '1,234' could be 1234 or 1.234"),
        (["0.5", "0,5"], "row 2, column 'n': '0,5' has another decimal mark"),
        (["1", "none yet"], "row 2, column 'n': 'none yet' is not a number"),
        (["5%", "7"], "row 2, column 'n': '7' has no % sign"),
    ],
)
def test_a_doubtful_number_is_refused(written, message):
    with pytest.raises(DataError, match=message):
        read_table({"n": written}).numbers("n")


PIECES = [*'ab1,;\t\n\r "/#{}[]:_-.%\0é', '{"a":', "1" + "\t_" * 9]


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from([None, *TABLE_FORMATS]))
def test_any_file_is_read_or_refused(tmp_path_factory, pieces, format):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes("".join(pieces).encode())
    try:
        table = read_table(path, format=format)
        assert all(len(column) == table.rows for column in cells(table).values())
    except EnufError as error:
        assert "anything" in str(error)


def test_a_table_past_the_column_limit_is_refused(tmp_path):
    (path := tmp_path / "wide.csv").write_text("100,0.7," * 100_000)
    with pytest.raises(DataError, match="limit is 16,384"):
        read_table(path)

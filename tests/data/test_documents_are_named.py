import io
import zipfile

import pytest

from enuf import DataError, read_table


def archive(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("export.xls", b"\xef\xbb\xbf\n<!DOCTYPE html>\n<table>", "an HTML page"),
        ("login.csv", b"<!-- saved -->\n<html lang=en>a,b\n", "an HTML page"),
        ("part.HTM", b"<p>a,b</p>", "an HTML page"),
        ("notes.txt", b"{\\rtf1\\ansi a,b}", "an RTF document"),
        ("scan", b"%PDF-1.7\n%\xe2\xe3", "a PDF document"),
        ("rows", archive({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word document"),
        ("rows", archive({"mimetype": "application/vnd.oasis.opendocument.text"}), "an OpenDoc"),
        ("rows.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1", "an old Word or Excel file"),
    ],
)
def test_a_document_is_refused_by_its_kind(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=f"{name}: {kind}"):
        read_table(tmp_path / name)


def test_markup_in_a_cell_is_text(tmp_path):
    (tmp_path / "t.csv").write_text("page,y\n<html><p>hi</p></html>,a\n")
    assert read_table(tmp_path / "t.csv").texts("page") == ["<html><p>hi</p></html>"]

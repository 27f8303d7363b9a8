"""The one table of file formats, and every test that tells a format by its content."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from enuf.base.errors import DataError
from enuf.base.files import PathName, format_suffix

HEAD_BYTES = 1 << 14
"""How much of a file is looked at."""

_RECORD = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_SPAN_TAG = re.compile(r"O|[BIESLU]-.+")
_NOT_WORDS = ("# ", "-DOCSTART-")
_COUNT_LINE = re.compile(rb"[^\t]+\t\d+\s*")


@dataclass(frozen=True)
class Format:
    name: str
    holds: Literal["text", "rows", "sequences", "counts", "model", "document"]
    suffixes: tuple[str, ...]
    reader: str | None = None
    """The function in `enuf.data.tables` that makes a `Table` of a `TableFile`."""
    magic: bytes | None = None
    """A pattern for how the file's bytes start."""
    looks_like: Callable[[str], object] | None = None
    """Whether a table that starts like this, and whose name says nothing, has this format."""
    saved_as: tuple[str, ...] = ()
    """The formats whose extensions such a file may have as well."""


def looks_conllu(head: str) -> bool:
    return bool(re.search(r"(?m)^1(\t[^\t\n]+){9}$", head) and re.match(r"\s*(#|1[\t-])", head))


def looks_tagged(head: str) -> bool:
    """Whether nearly every token has a slash. A header has none, and the last may be cut."""
    tagged = ["/" in token for token in head[: HEAD_BYTES // 8].split()]
    return tagged[:1] == [True] and sum(tagged) >= 0.9 * (len(tagged) - 1)


def looks_like_sentences(head: str) -> bool:
    """Whether blank lines part runs of lines, each of a word, tabs and a tag, with no header."""
    runs = [run.split("\n") for run in re.split(r"\n\s*\n", head.rpartition("\n")[0].strip())]
    rows = [line.split("\t") for run in runs for line in run if not line.startswith(_NOT_WORDS)]
    if len(runs) < 2 or len(rows) <= len(runs) or min(map(len, rows)) < 2:
        return False
    tags = [row[-1].strip() for row in rows]
    if all(map(_SPAN_TAG.fullmatch, tags[1:])) and len(set(tags[1:])) > 1:
        return True
    words = sum(" " not in row[0] for row in rows) > 0.9 * len(rows)
    return words and len(runs) > 2 + len(rows) / 100 and tags[0] in tags[1:]


def looks_like_counts(start: bytes) -> bool:
    """Whether every line is an n-gram and its count, and not a sentence and its label.

    N-grams have a sentence mark among them; or else they are distinct and counted from 1, and are
    all of one length or mostly continue others.
    """
    head = start[:HEAD_BYTES].removeprefix(BOM_UTF8).replace(b"\r", b"\n")
    lines = [line for line in head.split(b"\n")[:-1] if line]
    if not lines or not all(map(_COUNT_LINE.fullmatch, lines)):
        return False
    if head.startswith(b"<s>\t") or b"\n<s>\t" in head or b"</s>\t" in head:
        return True
    ngrams = {tuple(line.split()[:-1]) for line in lines if line.split()[-1].strip(b"0")}
    lengths = set(map(len, ngrams))
    continued = sum(len(ngram) == 1 or ngram[:-1] in ngrams for ngram in ngrams)
    alike = len(lengths) == 1 or continued > 0.9 * len(lines)
    return 3 <= len(ngrams) == len(lines) and max(lengths) <= 9 and alike


def _has_fields(*patterns: str) -> Callable[[str], bool]:
    """A test for JSON with a field for each pattern, or for a header with a name for each."""

    def test(head: str) -> bool:
        if not re.match(r"\s*[\[{]", head):
            names = re.findall(r"\w+", head.partition("\n")[0])
            head = "".join(f'"{name}": ' for name in names)
        return all(re.search(f'"(?:{pattern})', head) for pattern in patterns)

    return test


_EXPORTS = ("jsonl", "csv", "tsv")
_LABEL_STUDIO = _has_fields(
    r'(annotations|completions)":\s*\[|annotation_id":', r'from_name":|lead_time":'
)
_PRODIGY = _has_fields(r'answer":\s*"(accept|reject|ignore)"', r'(text|_task_hash)":')
_DOCCANO = _has_fields(
    r'(text|data)":\s*"',
    r'(labels?|cats|entities)":',
    r'Comments":|(labels?|entities)":\s*\[\s*(\[\s*\d+,\s*\d+,\s*"|\{[^}]*"start(_offset)?":)',
)
_FASTTEXT = re.compile(r"\s*([^\n]*[ \t])?__label__[^\s,]+,?\s").match
_ARFF = re.compile(r"(?i)(\s*%.*\n)*\s*@relation\s").match
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"').match
_HTML = rb"(?i)\s*(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body)[\s>]"
_TABLE = [
    Format("text", "text", (".txt", ".text", ".tok")),
    Format(
        "label-studio",
        "rows",
        (),
        "labelling.label_studio:read_label_studio",
        None,
        _LABEL_STUDIO,
        _EXPORTS,
    ),
    Format("prodigy", "rows", (), "labelling.prodigy:read_prodigy", None, _PRODIGY, ("jsonl",)),
    Format("doccano", "rows", (), "labelling.doccano:read_doccano", None, _DOCCANO, _EXPORTS),
    Format(
        "fasttext", "rows", (), "labelling.fasttext:read_fasttext", None, _FASTTEXT, ("csv", "tsv")
    ),
    Format("arff", "rows", (".arff",), "labelling.arff:read_arff", None, _ARFF),
    Format("folders", "rows", (), "labelling.class_folders:read_class_folders"),
    Format("jsonl", "rows", (".jsonl", ".ndjson", ".json"), "records:read_records", None, _JSON),
    Format("csv", "rows", (".csv",), "delimited:read_delimited"),
    Format("tsv", "rows", (".tsv", ".tab"), "delimited:read_delimited"),
    Format("parquet", "rows", (".parquet", ".pq"), "records:read_parquet", b"PAR1"),
    Format("xlsx", "rows", (".xlsx", ".xlsm"), "workbooks:read_workbook", b"PK\3\4"),
    Format("conllu", "sequences", (".conllu",), "annotated:read_conllu", None, looks_conllu),
    Format("tagged", "sequences", (".tagged",), "annotated:read_tagged", None, looks_tagged),
    Format(
        "columns",
        "sequences",
        (".columns", ".conll", ".iob", ".bio"),
        "annotated:read_columns",
        None,
        looks_like_sentences,
        ("tsv",),
    ),
    Format("counts", "counts", (".counts", ".count")),
    Format("arpa", "model", (".arpa", ".lm")),
    Format("enuf", "model", (".enuf",)),
    Format("an HTML page", "document", (".html", ".htm", ".xhtml"), magic=_HTML),
    Format("an RTF document", "document", (".rtf",), magic=rb"\{\\rtf"),
    Format("a PDF document", "document", (".pdf",), magic=rb"%PDF-\d"),
    Format("a Word document", "document", (".docx",), magic=rb"(?s)PK\x03\x04.*\0word/"),
    Format("an OpenDocument file", "document", (".odt", ".ods"), magic=rb"(?s)PK.{36,80}opendoc"),
    Format("an old Word or Excel file", "document", (), magic=rb"\xd0\xcf\x11\xe0"),
]
FORMATS = {format.name: format for format in _TABLE if format.holds != "document"}
TABLE_FORMATS = [format.name for format in _TABLE if format.reader]
TEXT_FORMATS = ["text", *TABLE_FORMATS]
_BY_SUFFIX = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}


def named_format(path: PathName) -> Format | None:
    """The format that a file's extension stands for."""
    return _BY_SUFFIX.get(format_suffix(path))


def format_of(path: PathName, given: str | None = None) -> Format:
    """The format that was given, or that the extension stands for, or else text."""
    return FORMATS[given] if given else named_format(path) or FORMATS["text"]


def without_bookkeeping(folder: PathName, files: list[Path]) -> list[Path]:
    """Spark and its kin name their data part-N, and start all other names with an underscore."""
    if not any(it.name.startswith("part-") or format_of(it).name == "parquet" for it in files):
        return files
    inside = {file: file.parts[len(Path(folder).parts) :] for file in files}
    if any("_delta_log" in parts for parts in inside.values()):
        raise DataError(f"{folder}: a Delta table, which keeps old rows too; export it as Parquet")
    return [file for file in files if not any(it.startswith("_") for it in inside[file])]


def starts_as(format: Format, head: bytes) -> bool:
    return bool(format.magic and re.match(format.magic, head[:HEAD_BYTES].removeprefix(BOM_UTF8)))


def refuse_documents(name: str, head: bytes, error: type[DataError] = DataError) -> None:
    """Refuse a file whose name or first bytes show that its words lie among markup or layout."""
    for format in _TABLE:
        if format.holds == "document" and (
            format_suffix(name) in format.suffixes or starts_as(format, head)
        ):
            raise error(f"{name}: {format.name}; save its content as plain text, CSV or .xlsx")


def refuse_records(start: str, field: str, name: str) -> None:
    """Refuse text whose first line opens a JSON object that has this field."""
    line = start[:HEAD_BYTES].lstrip().partition("\n")[0]
    if _RECORD.match(line) and re.search(rf'"{re.escape(field.rpartition(".")[2])}"\s*:', line):
        raise DataError(f"{name}: JSON records, not text; say --format jsonl or text")

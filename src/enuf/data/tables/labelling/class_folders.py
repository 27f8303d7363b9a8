"""A folder for each class, with a file for each text."""

from pathlib import Path

import numpy as np

from enuf.base.errors import DataError
from enuf.base.files import display_name, find_files, format_suffix
from enuf.base.work import report
from enuf.data.decoding import read_text
from enuf.data.formats import HEAD_BYTES, refuse_documents
from enuf.data.tables.arrow import to_cells
from enuf.data.tables.file import TableFile
from enuf.data.tables.folders import without_notes
from enuf.data.tables.table import Table, listed

_SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}
_UNLABELLED = {"unsup", "unlabeled", "unlabelled"}
_MEDIA = (
    ".jpg",
    ".jpeg",
    ".png",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".wav",
    ".mp3",
    ".flac",
)


def classes_of(folder: Path, files: list[Path]) -> dict[Path, str]:
    """Each file's class: the first folder on its way, after any named like train or test."""
    ways = {file: file.parts[len(folder.parts) : -1] for file in files}
    split = {way[0].lower() for way in ways.values() if way} <= _SPLITS
    return {file: way[split] for file, way in ways.items() if len(way) > split}


def read_class_folders(given: TableFile) -> Table:
    files = without_notes(find_files(given.path))
    classes = classes_of(Path(given.path), files)
    if not classes:
        raise DataError(f"{given.name}: no folder in it holds the files of a class")
    texts: list[str] = []
    for file in classes:
        report("reading", len(texts) / len(classes))
        if format_suffix(file) in _MEDIA:
            raise DataError(f"{file}: a picture or sound; give a table with a vector for each")
        texts.append("".join(read_text(file, given.encoding)).strip())
        refuse_documents(display_name(file), texts[-1][:HEAD_BYTES].encode(errors="replace"))
    labels = [None if name.lower() in _UNLABELLED else name for name in classes.values()]
    outside = listed(file.name for file in files if file not in classes)
    return Table(
        {"text": to_cells(texts), "label": to_cells(labels)},
        np.arange(1, len(texts) + 1, dtype=np.uint32),
        {0: given.name},
        notices=(f"left out, as they are in no class's folder: {outside}",) if outside else (),
    )

"""`enuf.load`."""

from enuf.base.errors import DataError
from enuf.base.files import PathName
from enuf.base.work import Progress, working
from enuf.models.container import checking, read_container
from enuf.models.model import KIND, Model


def load(path: PathName, *, threads: int | None = None, progress: Progress | None = None) -> Model:
    """Open a model. An .enuf file is checked and memory-mapped, so processes share its pages."""
    with working(threads, progress):
        container = read_container(path)
        if container.kind != KIND:
            raise DataError(f"{path}: holds {container.kind!r}, not a model that this enuf knows")
        with checking(path):
            return Model.of_container(container)

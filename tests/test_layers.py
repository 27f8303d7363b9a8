import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import enuf

ROOT = Path(enuf.__file__).parent
LAYERS = [
    "base", "data", "counting", "estimators", "models", "scale", "theory", "metrics",
    "forecasting", "labelled", "buying", "report", "systems", "api", "cli",
]  # fmt: skip
SOURCES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): ast.parse(
        path.read_text("utf-8")
    )
    for path in ROOT.rglob("*.py")
}


def imports(tree):
    """Each of our modules that this one imports, wherever the import stands."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "use absolute imports"
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            yield from SOURCES.keys() & names


def test_every_folder_has_a_place():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    for name in (name for name in SOURCES if name.split(".")[1] == layer):
        for module in imports(SOURCES[name]):
            assert LAYERS.index(module.split(".")[1]) <= LAYERS.index(layer), (name, module)


def test_no_modules_import_each_other():
    graph = {name: set(imports(tree)) for name, tree in SOURCES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_every_kernel_has_a_contract():
    for name, tree in SOURCES.items():
        for node in tree.body:
            decorators = {getattr(each, "id", "") for each in getattr(node, "decorator_list", ())}
            if decorators & {"kernel", "inline"}:
                assert ast.get_docstring(node), (name, node.name)

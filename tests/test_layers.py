import ast
from pathlib import Path

import pytest

import enuf

ROOT = Path(enuf.__file__).parent
LAYERS = [
    "base", "data", "counting", "estimators", "models", "scale", "theory", "forecasting",
    "labelled", "systems", "api", "report", "cli",
]  # fmt: skip


def imports(node, in_function=False):
    """Each imported module, and whether a function imports it only when called."""
    if isinstance(node, ast.ImportFrom):
        assert node.level == 0, "use absolute imports"
        yield from ((f"{node.module}.{alias.name}", in_function) for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from ((alias.name, in_function) for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imports(child, in_function or isinstance(node, ast.FunctionDef))


def test_every_folder_has_a_place():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}
    for path in (ROOT / layer).rglob("*.py"):
        for module, lazy in imports(ast.parse(path.read_text("utf-8"))):
            package, _, rest = module.partition(".")
            folder = rest.partition(".")[0]
            if package == "enuf" and not (lazy and folder == "report"):
                assert folder in allowed, f"{path.name} imports {module}"

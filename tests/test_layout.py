"""Imports run one way."""

import ast
from graphlib import TopologicalSorter

from tests.servers import ROOT

LAYERS = ["data", "pool", "methods", "experiment", "figures", "stage", "studies", "ui"]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "dessandbox").rglob("*.py")
}


def imports(path):
    """Also those inside functions and those for the type checker."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


GRAPH = {module: set(imports(path)) for module, path in FILES.items()}


def test_there_is_no_circle():
    assert set(TopologicalSorter(GRAPH).static_order()) >= set(FILES)


def test_no_layer_imports_a_later_one():
    def layer(module):
        return next((place for place, name in enumerate(LAYERS) if f"{module}.".startswith(f"dessandbox.{name}.")), -1)

    assert [(a, b) for a, used in GRAPH.items() for b in used if 0 <= layer(a) < layer(b)] == []


def test_only_the_app_knows_streamlit():
    users = {module for module, used in GRAPH.items() if any(name.startswith("streamlit") for name in used)}
    assert {module for module in users if not module.startswith("dessandbox.ui.")} == {"dessandbox.launcher"}

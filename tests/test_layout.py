"""Imports run one way."""

import ast
from graphlib import TopologicalSorter

from tests.servers import ROOT

# Every package and top-level module. Each may import those in its own line, and those above.
LAYERS = [
    "errors version arrays params files work logistic losses neighbours",
    "data",
    "pool",
    "methods",
    "digests plugins children",
    "experiment",
    "figures",
    "studies benchmarking",
    "screens",
    "lessons web",
    "publishing",
    "server",
    "scene exploration",
    "app arguments cli __main__ dessandbox",
]
PLACES = {name: place for place, names in enumerate(LAYERS) for name in names.split()}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (*(ROOT / "dessandbox").rglob("*.py"), ROOT / "app.py")
}


def part(module):
    return module.removeprefix("dessandbox.").partition(".")[0]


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
    assert set(map(part, FILES)) == PLACES.keys()
    assert [(a, b) for a in GRAPH for b in GRAPH[a] & FILES.keys() if PLACES[part(a)] < PLACES[part(b)]] == []


def test_no_module_of_ours_is_imported_by_a_string():
    """The graph cannot see such an import, so the only ones allowed spell out another package's name."""
    importers = ("import_module", "__import__", "run_module")
    targets = [
        ast.unparse(node.args[0])
        for path in FILES.values()
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(importers)
    ]
    assert targets == ["f'sklearn.{name}'"]
    assert [module for module, used in GRAPH.items() if "pkgutil" in used] == []


def test_only_the_server_knows_streamlit():
    users = {part(module) for module, used in GRAPH.items() if {"streamlit", "starlette"} & set(map(part, used))}
    assert users == {"server", "app"}


def test_methods_know_nothing_of_the_servers_memory_admission():
    sources = {module: path.read_text("utf-8") for module, path in FILES.items() if part(module) == "methods"}
    assert sources and [name for name, source in sources.items() if "supervisor" in source or "claim(" in source] == []


def test_only_one_module_starts_worker_processes():
    """It redoes the work of a killed worker, and leaves no locks behind."""
    users = {module for module, used in GRAPH.items() if any("loky" in name for name in used)}
    assert users == {"dessandbox.work.processes", "dessandbox.data.reading.matlab"}

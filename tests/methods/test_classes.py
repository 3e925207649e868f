"""What `help()`, an editor and a type checker know of the methods."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import dessandbox as ds

every_method = pytest.mark.parametrize("id", ds.METHODS)


def run_examples(thing):
    globs = dict(vars(inspect.getmodule(thing)))
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(thing), globs, thing.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


@every_method
def test_help_gives_the_paper_the_parameters_and_an_example_that_runs(id):
    info = ds.METHODS[id]
    assert getattr(ds, info.cls.__name__) is info.cls and info.cls.__name__ in ds.__all__
    assert info.reference in " ".join(info.cls.__doc__.split())
    listed = info.cls.__doc__.partition("Parameters\n")[2].partition("Attributes\n")[0]
    assert set(re.findall(r"^(\w+) : ", listed, re.MULTILINE)) == set(info.cls().get_params())
    run_examples(info.cls)


@every_method
def test_the_attributes_in_the_help_exist(id, blobs):
    method = ds.make_method(id, blobs.pool).fit(blobs.val, blobs.y_val)
    names = re.findall(r"\b\w+_(?=,| : )", method.__doc__.partition("Attributes\n")[2].partition("References\n")[0])
    assert {"pool_", "classes_", "right_"} < set(names)
    assert [name for name in names if not hasattr(method, name)] == []


@every_method
def test_an_editor_finds_the_description_in_the_source(id):
    [node] = ast.parse(inspect.getsource(ds.METHODS[id].cls)).body
    assert " ".join(ast.get_docstring(node).split()).startswith(ds.METHODS[id].description)


@pytest.mark.parametrize(
    "thing",
    [
        ds.register,
        ds.param,
        ds.Param,
        ds.LocalMethod,
        ds.make_method,
        ds.Method.memory,
        ds.words.count,
        ds.words.members,
    ],
)
def test_the_examples_for_authors_run(thing):
    run_examples(thing)


def test_a_type_checker_knows_the_arguments(tmp_path):
    lines = ["import dessandbox as ds", "ds.PccDes('mixed', n_samples=9, C=2)", "ds.PccDes(nope=1)", "ds.Knop(k='7')"]
    (tmp_path / "program.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    report = subprocess.run(command, cwd=Path(ds.__file__).parents[1], capture_output=True, text=True).stdout
    assert re.findall(r"program.py:(\d): error: .*\[(.*)\]", report) == [("3", "call-arg"), ("4", "arg-type")]


@pytest.mark.parametrize("id", ds.METHODS)
def test_help_gives_the_real_defaults(id):
    cls = ds.METHODS[id].cls
    stated = dict(re.findall(r"^(\w+) : .*default=(.*)$", cls.__doc__, re.MULTILINE))
    assert {name: ast.literal_eval(text) for name, text in stated.items()} == cls().get_params(deep=False)

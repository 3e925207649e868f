import sys

import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.experiment import script
from dessandbox.studies import exports
from dessandbox.studies.loading import load_results
from dessandbox.studies.report_options import ReportOptions
from tests.servers import ROOT
from tests.tabs import Tab, printed_by
from tests.test_docs import blocks

EXAMPLE = blocks((ROOT / "docs" / "plugins.md").read_text("utf-8"), "python")[0]
STUDY = "benchmark --plugin mine.py --datasets clusters --pool depths --methods top-few,ola --repeats 2 --out out"


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The docs' example, with a parameter named like the pool's, and a module beside it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "beside.py").write_text("def local_accuracy(region):\n    return region.right.mean(axis=1)\n")
    source = EXAMPLE.replace("few: int", "size: int").replace("self.few", "self.size")
    source = source.replace("region.right.mean(axis=1)", "beside.local_accuracy(region)")
    (tmp_path / "mine.py").write_text(f"import beside\n{source}")
    yield tmp_path / "mine.py"
    sys.modules.pop("beside", None)


def unload():
    del ds.METHODS["top-few"], ds.RECIPES["depths"]


def test_a_short_rule_gets_widgets_a_link_evidence_and_code(plugin):
    ds.load_plugin("mine.py")
    tab = Tab("?data=clusters&pool=depths&size=6&method=top-few")
    tab.put(**{tab.method["settingNames"]["size"]: 2})
    assert (tab.facts["selected"], tab.facts["members"], tab.complaints) == (2, 6, [])
    assert Tab(tab.address).facts == tab.facts
    assert Tab("?method=top-few&method.size=500").facts["selected"] == 30
    assert "top_few" in Tab("compare?rows=100").facts
    assert not Tab("compare?compare_view=sweep&swept=top-few&param=size&rows=100").complaints
    accuracy, code = tab.facts["accuracy"], script.whole(tab.screen.code)
    unload()
    assert f"Test accuracy: {accuracy:.1%}" in printed_by(code)


def test_workers_get_the_plugin_and_its_results_open_without_it(plugin, monkeypatch):
    assert cli.main([*STUDY.split(), "--jobs", "2"]) == 0
    expected = ds.Setup("clusters", "depths").trial().run("top-few").accuracy
    unload()
    results = load_results("out")
    assert (set(results.table().status), results.table().accuracy[0], results.pending) == ({"ok"}, expected, [])
    assert (
        "top-few" in exports.report_html(results, ReportOptions.of(results)) and "--plugin=mine.py" in results.command
    )
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(plugin.parent))
    tab = Tab("benchmark?result=folder:out")
    assert not tab.complaints and "2 of 2 runs" in tab.words


@pytest.mark.parametrize("edited", ["mine.py", "beside.py"])
def test_old_scores_are_not_passed_off_as_an_edited_plugins(plugin, edited, capsys):
    words = [*STUDY.split(), "--jobs", "1"]
    assert cli.main(words) == cli.main(words) == 0
    file = plugin.with_name(edited)
    file.write_text(file.read_text().replace("int = 5", "int = 1").replace("return region", "return 1 - region"))
    assert cli.main(words) == 2
    assert "before its plug-in was edited" in capsys.readouterr().err
    assert "method top-few" in load_results("out").outdated


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x = 1\n1 / 0", "line 2: ZeroDivisionError"), ("def (", "SyntaxError"), ("x = 1", "registers nothing")],
)
def test_a_broken_plugin_is_named(plugin, source, cause, capsys):
    plugin.write_text(source)
    assert cli.main(["run", "iris", "--plugin", "mine.py"]) == 2
    assert cause in capsys.readouterr().err


def test_a_scene_forgets_a_method_that_is_loaded_anew(plugin):
    ds.load_plugin(plugin)
    scene = ds.explore("iris", size=10)
    assert scene.compare(["top-few"]).mean_selected.iloc[0] == 5
    plugin.write_text(plugin.read_text().replace("self.size", "1"))
    ds.load_plugin(plugin)
    assert scene.compare(["top-few"]).mean_selected.iloc[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("_judge", "judge", "named _judge"), ("int = 5", "int", "'size' needs a default")]
)
def test_an_error_in_a_method_is_named(plugin, old, new, cause, capsys):
    plugin.write_text(plugin.read_text().replace(old, new))
    assert cli.main(["run", "iris", "--plugin", "mine.py", "--methods", "top-few", "--size", "3"]) == 2
    assert cause in capsys.readouterr().err

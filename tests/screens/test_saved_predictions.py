"""Every page on the pool "Saved predictions"."""

from urllib.parse import urlencode

import pytest

from dessandbox.experiment.cached_scene import NO_NEW_POINTS
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens.blocks import DataTable
from dessandbox.screens.setups import upload_settings
from tests.pool.test_saved import case
from tests.screens.test_pages import VIEWS
from tests.tabs import Tab


@pytest.fixture(scope="module")
def made():
    return case(["no", "yes"])


@pytest.fixture
def on(made, monkeypatch, tmp_path):
    def open_tab(view, without=(), gaps=False):
        frame = made.frame.drop(columns=list(without))
        if gaps:
            frame.loc[::3, "tree"] = frame.loc[::4, ["line_no", "bayes_yes"]] = None
        content = frame.to_csv(index=False).encode()
        (tmp_path / "saved.csv").write_bytes(content)
        file = DataFile.of("saved.csv", content).but(predictions=made.pool.saved_columns)
        monkeypatch.setattr("dessandbox.lessons.data.linked", lambda *_: file)
        page, _, query = view.partition("?")
        return Tab(f"{page}?{urlencode(upload_settings(file))}&{query}")

    monkeypatch.chdir(tmp_path)
    return open_tab


@pytest.mark.parametrize("without", ["c", "abc"], ids=["two features and abstentions", "none"])
@pytest.mark.parametrize("view", VIEWS)
def test_every_view_opens_or_says_why_not(view, without, on):
    complaints = on(view, without, gaps=without == "c").draw().complaints
    if "edit=" in view:
        assert len(complaints) == 1 and NO_NEW_POINTS in complaints[0]
    elif view.startswith("chains") and without == "abc":
        assert all("no features" in text for text in complaints)
    else:
        assert complaints == []


def test_the_app_and_its_script_agree_with_the_models(on, made):
    tab, accuracy = on("?explore_view=rows"), made.own.compare().accuracy["knora-e"]
    assert tab.facts["accuracy"] == accuracy and f"Test accuracy: {accuracy:.1%}" in tab.printed()
    assert NO_NEW_POINTS in tab.words and "feature" not in tab.controls
    assert NO_NEW_POINTS in tab.frame(tab.view["plane"])["caveat"]
    assert tab.set("pool", "from-file").set("data", "iris").facts["members"] == 30 and not tab.complaints


def test_compare_shows_a_links_costs_and_goes_on_without_bad_ones(on):
    def costs(tab):
        return tab.all(DataTable)[-1].make().Cost

    assert costs(on("compare?methods=lca&costs=line%3D1,bayes%3D2,tree%3D30"))["lca"] == 33
    tab = on("compare?methods=lca&costs=line%3D1,bayes%3D2")
    assert "'tree' has no cost" in tab.complaints[0] and costs(tab)["lca"] == 3

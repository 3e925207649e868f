"""The table of settings says what the screens really do."""

import pytest
from sklearn.neighbors import KNeighborsClassifier

import dessandbox as ds
from dessandbox.data.drawing import Drawing
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens import edits
from dessandbox.screens.blocks import change
from dessandbox.screens.layers import layers_of
from dessandbox.screens.link import MAX_LENGTH, Link, Supplied, from_address
from dessandbox.screens.pages import PAGES, screen
from dessandbox.screens.settings import HIDEABLE, SETTINGS, parameters_of, tab_setting
from dessandbox.screens.setups import upload_settings
from tests.screens.test_pages import VIEWS, WITHOUT_SCENE
from tests.tabs import Tab

OF_THE_SHELL = {"present", "hide", "layers", "lesson", "step", "revealed"}
TABS = set(map(tab_setting, PAGES))
PARAMETERS = parameters_of("method") | parameters_of("pool") | parameters_of("versus")


@pytest.fixture(scope="module")
def links():
    """Of every view, and with every kind of data and pool on each page."""
    addresses = [f"{view or '?'}&rows=200&size=8" for view in VIEWS] + WITHOUT_SCENE
    addresses += [f"{view}&data=glass&pool=mixed&size=3" for view in VIEWS[1:] if "sweep" not in view]
    addresses += ["compare?rows=200&size=8&measure=auc&methods=ola", "diversity?rows=200&size=8&method=wddiv"]
    addresses[-1] += "&diversity_view=sweep&measure=auc"
    addresses.append("?data=sentences&max_rows=100")
    found = [Tab(address).link for address in addresses]
    iris = ds.load_dataset("iris")
    file = DataFile.of("mine.csv", iris.X.assign(kind=iris.y).to_csv(index=False).encode())
    drawn = {"data": "drawn", "points": str(Drawing.copying(ds.Setup("moons:rows=50").split())), "pool": "custom"}
    seen = ds.explore(iris.X, iris.y, pool=[KNeighborsClassifier(k).fit(iris.X, iris.y) for k in (1, 3)])
    for page in (id for id, page in PAGES.items() if page.has_scene):
        found.append(Tab(f"{page}?data=own", seen).link)
        for settings in (upload_settings(file), drawn):
            found.append(Link(page, dict(settings), Supplied(file)))
            screen(found[-1])
    return found


def test_some_page_reads_each_setting(links):
    assert SETTINGS.keys() - OF_THE_SHELL <= {name for link in links for name in link.read}


def test_screens_read_and_hide_only_names_that_no_plugin_can_take(links):
    assert {name for link in links for name in link.read} <= SETTINGS.keys() | TABS | PARAMETERS
    controls = {name for link in links for name in link.hideable if name not in layers_of(link.page)}
    assert controls <= SETTINGS.keys() | TABS | PARAMETERS | HIDEABLE.keys()


def test_the_causes_of_resets_exist():
    assert {cause for one in SETTINGS.values() for cause in one.reset_by.split()} <= {*SETTINGS, "options", "own"}


ROWS = "row edit feature member"
EVERYTHING = dict.fromkeys(SETTINGS.keys() - {"members"}, "1") | {"k": "3", "shown:row": "1"}


@pytest.mark.parametrize(
    ("name", "value", "reset"),
    [
        ("data", "xor", f"{ROWS} built axes colour off costs file digest reading unseen"),
        ("reading", "{}", f"{ROWS} axes colour"),
        *((name, 100, ROWS) for name in ("rows", "noise", "imbalance", "max_rows", "points", "seed")),
        *((name, 0.3, ROWS) for name in ("val_share", "test_share")),
        ("pool", "mixed", "size drop_weak cross_fit off member built unseen"),
        *((name, 2, "off member built") for name in ("size", "members", "overfit", "drop_weak")),
        ("off", "2", "member built"),
        ("row", 2, "edit"),
        ("swept", "ola", "param"),
        *((name, 3, "table subset") for name in ("preset", "classifiers")),
        ("result", "pcc-des", "benchmark_view study_pool ranked against test"),
        *((name, "2", "") for name in ("method", "k", "show", "explore_view", "blend", "measure", "present")),
    ],
)
def test_what_a_change_resets(name, value, reset):
    after = edits.apply(Link("explore", dict(EVERYTHING)), change(**{name: value}))
    assert EVERYTHING.keys() - after.keys() - {"shown:row"} == set(reset.split())
    assert ("shown:row" in after) == ("row" not in (name, *reset.split()))


def test_the_next_method_keeps_what_the_visitor_chose_and_no_more():
    assert Tab("?rows=200&k=3").set("method", "ola").facts["k"] == 3
    assert Tab("?rows=200&method=knora-e&k=7").set("method", "uwddiv").facts["k"] == 13
    assert Tab("diversity?rows=200&k=7").set("method", "ldiv-lacc").facts["k"] == 7


@pytest.mark.parametrize(("first", "second"), [("diversity", "explore"), ("explore", "diversity")])
def test_the_two_pages_of_distant_diversity_show_the_same_even_if_nothing_was_touched(first, second):
    def shown():
        return {name: tab.facts[name] for name in ("w", "k", "metric", "row", "accuracy", "prediction")}

    tab = Tab(f"{first}?method=uwddiv&rows=200")
    before = shown()
    tab.go_to("data").go_to(second)
    assert shown() == before and Tab(tab.address).facts == tab.facts


def test_an_address_and_an_edit_keep_to_the_limits_of_links():
    assert from_address({"answer:voting:1": "x", "members:p2": "knn", "k": "3"}) == {"k": "3"}
    assert "too long" in Tab("losses").put(table="10:1," * MAX_LENGTH).complaints[0]
    with pytest.raises(ds.UserError, match="too many settings"):
        Tab("losses").put(**{f"name{number}": 1 for number in range(1000)})

import pytest
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.params import Param
from dessandbox.pool.plan import Plan
from dessandbox.pool.recipes import register_recipe

WINE = ds.split(ds.load_dataset("wine"))


@pytest.fixture(autouse=True)
def forget_recipe():
    yield
    ds.RECIPES.pop("mine", None)


def test_plain_classifiers_get_names_options_and_seeds():
    @register_recipe("mine", "Mine", size=3, options=[Param("depth", "Depth", 1, low=1)])
    def mine(size, depth):
        return [DecisionTreeClassifier(max_depth=depth, max_features=1)] * size

    first, again = (ds.Trial.build(WINE, "mine:depth=2") for _ in range(2))
    assert first.pool.names == ["DecisionTree 1", "DecisionTree 2", "DecisionTree 3"]
    assert {member.estimator.get_depth() for member in first.pool.members} == {2}
    assert (first.test.votes == again.test.votes).all()
    assert (first.test.votes[:, 0] != first.test.votes[:, 1]).any()


def test_a_plan_chooses_its_rows():
    register_recipe("mine", "Mine")(
        lambda draw: [GaussianNB(), Plan("Few", "Bayes", GaussianNB(), draw.bootstrap()[:30])]
    )
    pool = ds.build_pool("mine", WINE.X_train, WINE.y_train)
    assert [member.estimator.class_count_.sum() for member in pool.members] == [len(WINE.y_train), 30]


@pytest.mark.parametrize(
    ("id", "function", "cause"),
    [
        ("mixed", list, "id of its own"),
        ("a:b", list, "id of its own"),
        ("mine", lambda rows: [], "may take draw, size"),
        ("mine", lambda: GaussianNB(), "list or dict"),
        ("mine", lambda: [], "at least one"),
        ("mine", lambda: {"line": LinearRegression()}, "'line' is a regressor"),
    ],
)
def test_mistakes_are_named(id, function, cause):
    with pytest.raises(ds.UserError, match=cause):
        register_recipe(id, "Mine")(function)
        ds.build_pool(id, WINE.X_train, WINE.y_train)

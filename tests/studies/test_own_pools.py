"""What a list of the user's models means as a study's pools."""

import pytest
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dessandbox as ds

BAGGING, FOREST = BaggingClassifier(n_estimators=3), RandomForestClassifier(4)


def study(pools, out):
    return ds.run_study(["iris"], ["ola"], pools, repeats=1, jobs=1, out=out).study


@pytest.mark.parametrize(
    "second", [FOREST, make_pipeline(StandardScaler(), FOREST), GridSearchCV(FOREST, {"max_depth": [2]})]
)
def test_two_ensembles_are_not_taken_for_one_pool_of_two(second, tmp_path):
    with pytest.raises(ds.UserError, match=r"2 pools of your own.*pools=\[\[first, second\]\]"):
        study([BAGGING, second], tmp_path)


@pytest.mark.parametrize(("pools", "size"), [([[BAGGING, FOREST]], 2), ([FOREST, GaussianNB()], 2), ([FOREST], 4)])
def test_a_list_with_one_reading_is_one_pool(pools, size, tmp_path):
    assert study(pools, tmp_path).recipe_sizes == (size,)

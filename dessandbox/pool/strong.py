"""Good models of different kinds, with settings that suit most tables."""

from dataclasses import replace

from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from dessandbox.pool.generations import SVM_ITERATIONS
from dessandbox.pool.knn import NeighbourVote
from dessandbox.pool.plan import Draw, Plan, logistic_regression
from dessandbox.pool.planners import standardised

HIDDEN_UNITS = 50


def strong(draw: Draw, size: int) -> list[Plan]:
    """The first `size` of the ten models. A larger pool repeats them on bootstrap samples."""
    plans = _ten(draw)
    while len(plans) < size:
        plans += [replace(plan, sample=draw.bootstrap()) for plan in _ten(draw)]
    return plans[:size]


def _ten(draw: Draw) -> list[Plan]:
    from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
    from sklearn.neural_network import MLPClassifier

    scaled, width = standardised(draw.X), draw.X.shape[1]
    boosting = HistGradientBoostingClassifier(
        max_depth=4, min_samples_leaf=5, max_features=0.3, max_bins=63, early_stopping=False, random_state=draw.seed()
    )
    network = MLPClassifier((HIDDEN_UNITS,), solver="lbfgs", alpha=2, max_iter=100, random_state=draw.seed())
    return [
        Plan("Random forest", "Trees", RandomForestClassifier(random_state=draw.seed())),
        Plan("SVM, smooth", "SVM", SVC(C=20, gamma=0.2 / width, max_iter=SVM_ITERATIONS), view=scaled),
        Plan("Boosted trees", "Trees", boosting),
        Plan("Logistic, cautious", "Logistic", logistic_regression(0.05), view=scaled),
        Plan("Neural network", "MLP", network, view=scaled),
        Plan("Extra trees", "Trees", ExtraTreesClassifier(random_state=draw.seed())),
        Plan("k-NN, k=7", "k-NN", NeighbourVote(7, "inverse")),
        Plan("SVM, flexible", "SVM", SVC(C=3, max_iter=SVM_ITERATIONS)),
        Plan("Logistic, free", "Logistic", logistic_regression(3), view=scaled),
        Plan("Naive Bayes", "Naive Bayes", GaussianNB(var_smoothing=0.01)),
    ]

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import dessandbox as ds
from dessandbox.logistic import fit_logistic
from dessandbox.methods.multilabel.chain import Chain
from dessandbox.methods.multilabel.ibep import LabelRanking, MlKnn
from dessandbox.methods.multilabel.inference import exact_risks, refine
from dessandbox.methods.multilabel.pcc import search_limits
from tests import plain
from tests.made import pool_voting, random_case, warns_if_alone

seeds = st.integers(0, 10_000)
sizes = st.sampled_from([1, 2, 5, 63, 64, 65, 127, 128, 129])


def exact_logistic(X, y, C=1.0):
    return LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10).fit(X, y)


@given(seeds, st.integers(1, 60), st.sampled_from([0.01, 1.0, 100.0]))
def test_logistic_kernel_equals_scikit_learn(seed, d, C):
    rng = np.random.default_rng(seed)
    X, y = rng.random((30, d)), rng.permutation(30) % 2
    expected = exact_logistic(X, y, C)
    assert fit_logistic(X, y.astype(float), C, True) == pytest.approx(
        [*expected.coef_[0], *expected.intercept_], abs=1e-4
    )


@given(seeds, sizes, st.integers(2, 3), st.sampled_from(["first", "smallest"]), st.sampled_from(["pool", "random"]))
@example(0, 64, 3, "first", "pool")
@example(1, 129, 2, "smallest", "random")
def test_pcc_des_equals_the_papers_procedure(seed, size, n_classes, tie, order):
    pool, X, y, new = random_case(seed, size, n_classes)
    with warns_if_alone(pool):
        method = ds.make_method("pcc-des", pool, n_samples=19, tie=tie, order=order, random_state=seed).fit(X, y)
    in_chain_order = plain.sample_chain(method.chain_, new[0], expit(method.sampler_.noise[:, :size]))
    samples = np.empty_like(in_chain_order)
    samples[:, method.chain_.order] = in_chain_order
    risks = plain.sample_risks(samples)
    tied = samples[risks == risks.min()]
    winner = tied[0] if tie == "first" else min(tied, key=sum)

    explained = method.explain(new, 0)
    assert (explained.evidence.candidates == samples).all()
    assert explained.evidence.scores == pytest.approx(risks)
    assert explained.competence == pytest.approx(samples.mean(axis=0))
    assert (method.select(new).weights[0] == (winner if winner.any() else 1)).all()


@pytest.mark.parametrize("width", [2, 90])
def test_links_are_logistic_regressions_on_features_and_earlier_labels(width):
    rng = np.random.default_rng(0)
    X, y = rng.random((45, width)), rng.integers(2, size=40)
    pool = pool_voting(rng.integers(2, size=(45, 4)), X)
    method = ds.make_method("chade", pool, C=3.0, order="best-first").fit(X[:40], y)
    right = method.right_[:, method.chain_.order]
    assert (np.diff(right.mean(axis=0)) <= 0).all()
    path = np.empty((5, 0))
    for j in range(4):
        link = exact_logistic(np.hstack([X[:40], right[:, :j]]), right[:, j], 3.0)
        inputs = np.hstack([X[40:], path])
        chances = method.select(X[40:]).competence[:, method.chain_.order[j]]
        assert chances == pytest.approx(link.predict_proba(inputs)[:, 1], abs=1e-5)
        path = np.column_stack([path, link.predict(inputs)])
    path[~path.any(axis=1)] = 1
    assert (method.select(X[40:]).weights[:, method.chain_.order] == path).all()


def random_chain(seed, size):
    """Its links are strong enough to mislead a greedy search."""
    rng = np.random.default_rng(seed)
    chain = Chain(np.arange(size), rng.normal(size=(size, 3)), np.triu(rng.normal(0, 2, (size, size)), 1))
    return chain, rng.normal(size=(4, 2))


@given(seeds, st.integers(1, 9), st.integers(1, 6), st.sampled_from([0.01, 0.05, 0.1, 0.25, 0.4]))
def test_beam_search_and_the_epsilon_approximation_equal_their_descriptions(seed, size, width, epsilon):
    chain, X = random_chain(seed, size)
    beam, approximate = (
        chain.search(chain.logits(X), *search_limits(search, width, epsilon, size)) for search in ("beam", "epsilon")
    )
    assert (beam == [plain.beam_search(chain, x, width) for x in X]).all()
    assert (approximate == [plain.epsilon_approximation(chain, x, epsilon) for x in X]).all()


def test_chades_searches_range_from_greedy_to_exact():
    trial = ds.Setup("p2:rows=200", "local-linear", size=6).trial()
    method = trial.fitted("chade")
    chain, X = method.chain_, method.design(trial.test)
    greedy = [plain.greedy_path(chain, x) for x in X]
    exact = [max(product((0, 1), repeat=6), key=lambda y: plain.joint_probability(chain, x, y)) for x in X]
    assert greedy != exact
    for paths, searches in [
        (greedy, ["greedy", "beam:beam_width=1", "epsilon:epsilon=0.5"]),
        (exact, ["beam:beam_width=64", "epsilon:epsilon=0"]),
    ]:
        for search in searches:
            weights = trial.run(f"chade:inference={search}").selection.weights
            assert (weights == [path if any(path) else [1] * 6 for path in paths]).all(), search


@given(seeds, sizes)
def test_a_greedy_search_takes_an_even_chance_as_wrong(seed, size):
    rng = np.random.default_rng(seed)
    chain = Chain(np.arange(size), rng.integers(-1, 2, (size, 2)) / 1, np.triu(rng.integers(-1, 2, (size, size)), 1))
    X = np.array([[0.0], [1.0]])
    assert (chain.search(chain.logits(X)) == [plain.greedy_path(chain, x) for x in X]).all()


def test_a_small_epsilon_refuses_a_large_pool(opening):
    with pytest.raises(ds.UserError, match=r"at most 12 members; this pool has 30"):
        opening.fitted("chade:inference=epsilon:epsilon=0.0009")
    assert opening.run("chade:inference=epsilon:epsilon=0.001").selection.n_selected.all()


def test_br_and_pm_read_the_same_marginals(blobs):
    br, pm = (ds.make_method(id, blobs.pool).fit(blobs.val, blobs.y_val) for id in ("br-des", "pm-des"))
    chances = np.column_stack([exact_logistic(blobs.val.X, r).predict_proba(blobs.test.X)[:, 1] for r in br.right_.T])
    assert (br.select(blobs.test).weights == (chances > 0.5)).all()
    assert (pm.select(blobs.test).weights.argmax(axis=1) == chances.round(7).argmax(axis=1)).all()


def test_lp_selects_the_pattern_of_the_nearby_rows():
    X = np.array([[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]])
    pool = pool_voting([[1, 1, 0]] * 3 + [[0, 0, 1]] * 3, X)
    weights = ds.make_method("lp-des", pool).fit(X, [1] * 6).select(X[[0, 5]]).weights
    assert weights.tolist() == [[1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("id", ["br-des", "chade", "pcc-des", "lp-des"])
def test_members_that_are_always_right_or_wrong_get_constant_links(id):
    X = np.arange(8.0)[:, None]
    method = ds.make_method(id, pool_voting([[1, 0]] * 8, X)).fit(X, [1] * 8)
    assert (method.select(X).weights == [1, 0]).all()


@given(seeds, st.integers(1, 5))
def test_exhaustive_inference_finds_the_true_minimizer(seed, size):
    pool, X, y, new = random_case(seed, size, 2)
    with warns_if_alone(pool):
        method = ds.make_method("pcc-des", pool, inference="exhaustive").fit(X, y)
    joint = {v: plain.joint_probability(method.chain_, new[0], v) for v in product((0, 1), repeat=size)}
    risks = [sum(p * plain.task_loss(h, v) for v, p in joint.items()) for h in joint]
    assert exact_risks(np.array([list(joint.values())]))[0] == pytest.approx(risks)
    best = ds.minimizers(joint, "task")[0]
    assert method.select(new).weights[0].tolist() == (list(best) if any(best) else [1] * size)


def test_exhaustive_inference_refuses_a_large_pool(opening):
    with pytest.raises(ValueError, match=r"at most 12 members; this pool has 30"):
        ds.make_method("pcc-des", opening.pool, inference="exhaustive").fit(opening.val, opening.y_val)


@given(seeds, st.integers(1, 7))
def test_refining_ends_where_no_one_or_two_flips_help(seed, size):
    samples = np.random.default_rng(seed).random((25, size)) < 0.55

    def risk(h):
        return sum(plain.task_loss(h.astype(int), y) for y in samples)

    refined = refine(samples[0], samples)
    assert risk(refined) <= risk(samples[0])
    for flips in [*combinations(range(size), 1), *combinations(range(size), 2)]:
        assert risk(refined ^ np.isin(np.arange(size), flips)) >= risk(refined)


def test_refining_reaches_a_minimizer_that_no_sample_shows():
    samples = np.array([[1, 1, 0, 1]] * 3 + [[1, 1, 1, 0]] * 2 + [[1, 0, 1, 1], [0, 0, 1, 1]], dtype=bool)
    assert refine(samples[0], samples).tolist() == [0, 1, 1, 1]


def test_more_samples_extend_the_same_samples(blobs):
    few, many = (
        ds.make_method("pcc-des", blobs.pool, n_samples=n).fit(blobs.val, blobs.y_val).explain(blobs.test, 0)
        for n in (10, 50)
    )
    assert (few.evidence.candidates == many.evidence.candidates[:10]).all()


def test_rbf_meta_features_mend_an_underfitting_meta_learner(opening):
    raw, rbf = (
        ds.make_method("br-des", opening.pool, C=100, meta_features=kind).fit(opening.val, opening.y_val)
        for kind in ("raw", "rbf")
    )
    assert rbf.score(opening.test, opening.y_test) > raw.score(opening.test, opening.y_test) + 0.1


def test_ml_knn_by_hand():
    # With k = 1, the three right rows each have a right neighbour, and the two wrong ones a wrong one.
    points, right = np.array([[0.0], [1], [2], [10], [11]]), np.array([[1], [1], [1], [0], [0]], dtype=bool)
    prior = 4 / 7
    near_right = prior * 4 / 5 / (prior * 4 / 5 + (1 - prior) * 1 / 4)
    near_wrong = prior * 1 / 5 / (prior * 1 / 5 + (1 - prior) * 3 / 4)
    assert MlKnn(points, right, 1).scores(np.array([[0.5], [12]]))[:, 0] == pytest.approx([near_right, near_wrong])


@given(seeds)
def test_label_ranking_equals_its_duels(seed):
    rng = np.random.default_rng(seed)
    X, new, right = rng.random((20, 3)), rng.random((4, 3)), rng.random((20, 4)) < 0.6
    right[:, 3] = right[:, 2]

    def wins(rows, target):
        if len(set(target[rows])) < 2:
            return np.full(4, target[rows][0] if rows.any() else 0.5, dtype=float)
        return exact_logistic(X[rows], target[rows]).predict(new)

    votes = [
        wins(np.ones(20, bool), right[:, a]) * 1.0
        + sum(wins(right[:, a] != right[:, b], right[:, a]) for b in range(4) if b != a)
        for a in range(4)
    ]
    assert LabelRanking(X, right, 1.0, True).scores(new) == pytest.approx(np.array(votes).T / 4)


@pytest.mark.parametrize("id", ["ibep-mlknn", "ibep-clr"])
def test_the_tuned_threshold_shuts_out_a_majority_that_is_always_wrong(id):
    X = np.arange(30.0)[:, None]
    pool = pool_voting([[1, 0, 0, 0, 0]] * 30, X)
    assert (ds.make_method(id, pool).fit(X, [1] * 30).predict(X) == 1).all()
    assert (ds.make_method(id, pool, threshold=0.0).fit(X, [1] * 30).predict(X) == 0).all()

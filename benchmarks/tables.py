"""Made-up tables for the verdict's benchmark and the tests. Each kind is a function from a generator to X and y.

In the leaking kinds the labels are coin tosses, one for each subject, so no method can help with new subjects.
In the honest kinds the rows are independent, but made to look related.
"""

import numpy as np
import pandas as pd

import dessandbox as ds

LEAKING, HONEST = {}, {}


def leaking(make):
    LEAKING[make.__name__] = make
    return make


def honest(make):
    HONEST[make.__name__] = make
    return make


def table(values):
    return pd.DataFrame(values).add_prefix("x")


def tosses(rng, n):
    """Even or uneven classes."""
    return rng.random(n) < rng.choice([0.5, 0.25])


def drawn(rng, log_odds):
    return rng.random(len(log_odds)) < 1 / (1 + np.exp(-np.asarray(log_odds)))


def visits(rng, subjects, each, width, noise):
    """Each row's subject, its features and its label, in random order."""
    who = rng.permutation(np.repeat(np.arange(subjects), each))
    X = rng.normal(size=(subjects, width))[who] + rng.normal(0, noise, (len(who), width))
    return who, table(X), tosses(rng, subjects)[who]


def walks(rng, runs, days):
    return table(rng.normal(size=(runs * days, 3)).cumsum(axis=0)), tosses(rng, runs).repeat(days)


@leaking
def copies(rng):
    return visits(rng, 200, 4, 4, 0)[1:]


@leaking
def few_copies(rng):
    """Five percent of the rows are copies."""
    rows = np.concatenate([np.arange(3800), rng.choice(3800, 200)])
    return table(rng.normal(size=(3800, 4))[rows]), tosses(rng, 3800)[rows]


@leaking
def near_copies(rng):
    return visits(rng, 200, 4, 5, 0.02)[1:]


@leaking
def copies_but_for_one_measurement(rng):
    return visits(rng, 200, 4, 5, [0, 0, 0, 0, 0.5])[1:]


@leaking
def copies_beside_two_free_columns(rng):
    _, X, y = visits(rng, 200, 5, 8, 0.02)
    return X.assign(pulse=rng.normal(size=1000), hour=rng.normal(size=1000)), y


@leaking
def copies_in_different_towns(rng):
    _, X, y = visits(rng, 200, 5, 4, 0.02)
    return X.assign(town=rng.choice(list("abcdefghijklmnop"), 1000)), y


@leaking
def many_noisy_copies(rng):
    return visits(rng, 60, 25, 8, 0.01)[1:]


@leaking
def overlapping_subjects(rng):
    return visits(rng, 200, 10, 6, 0.5)[1:]


@leaking
def wide_noisy_copies(rng):
    return visits(rng, 150, 5, 200, 0.7)[1:]


@leaking
def copies_with_gaps(rng):
    _, X, y = visits(rng, 150, 6, 5, 0.01)
    return X.mask(rng.random(X.shape) < 0.05), y


@leaking
def patients_by_number(rng):
    who, X, y = visits(rng, 150, 8, 5, 0.4)
    return X.assign(paciente=who + 1000), y


@leaking
def patients_by_code(rng):
    who, X, y = visits(rng, 200, 6, 6, 0.5)
    return X.assign(Kennung=[f"K{number}" for number in who]), y


@leaking
def patients_who_vary_much(rng):
    who, X, y = visits(rng, 120, 20, 5, 1.0)
    return X.assign(patient_id=who), y


@leaking
def survey_waves(rng):
    who = rng.permutation(np.repeat(np.arange(200), 4))
    X = table(rng.integers(1, 6, (200, 15))[who])
    return X.assign(wave=X.groupby(who).cumcount()), tosses(rng, 200)[who]


@leaking
def oversampled(rng):
    """New rows of the rare class lie between two that are there, as SMOTE makes them."""
    common, rare = rng.normal(size=(700, 6)), rng.normal(size=(100, 6))
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    first = rng.integers(100, size=600)
    second = nearest[first, rng.integers(5, size=600)]
    made = rare[first] + rng.random((600, 1)) * (rare[second] - rare[first])
    return table(np.vstack([common, rare, made])), np.arange(1400) >= 700


@leaking
def dated_series(rng):
    X, y = walks(rng, *[(600, 4), (60, 20)][rng.integers(2)])
    order = rng.permutation(len(y))
    return X.assign(jour=pd.date_range("2020", periods=len(y))).iloc[order].reset_index(drop=True), y[order]


@leaking
def undated_series(rng):
    return walks(rng, 100, 12)


@honest
def date_of_birth(rng):
    age, X = rng.uniform(20, 90, 2000), table(rng.normal(size=(2000, 2)))
    born = pd.Timestamp("2024") - pd.to_timedelta((age * 365).astype(int), "D")
    return X.assign(born=born), drawn(rng, (age - 55) / 10 + 4 * X.x0 * X.x1)


def _cells(rng, levels, n=2000):
    X = table(np.column_stack([rng.integers(0, count, n) for count in levels]))
    odds = np.where(rng.random(levels[:2]) < 0.5, -2.2, 2.2)
    return X.map("v{}".format), drawn(rng, odds[X.x0, X.x1])


@honest
def categories(rng):
    return _cells(rng, (4, 5, 3))


@honest
def dummies(rng):
    X, y = _cells(rng, [(4, 5, 3), (6, 8, 2), (7, 7, 4)][rng.integers(3)])
    return pd.get_dummies(X, drop_first=rng.random() < 0.5), y


@honest
def dummies_and_measurements(rng):
    X, y = _cells(rng, (4, 5, 3))
    return pd.get_dummies(X).assign(height=rng.normal(size=len(y)), weight=rng.normal(size=len(y))), y


@honest
def correlated_survey(rng):
    mood = rng.normal(size=(1500, 1))
    X = table(np.clip(np.round(3 + mood + rng.normal(0, 0.5, (1500, 6))), 1, 5))
    return X, drawn(rng, 2 * mood[:, 0])


@honest
def mostly_zeros(rng):
    X = table(rng.exponential(size=(1500, 6)).round(1) * (rng.random((1500, 6)) < 0.2))
    return X, drawn(rng, 3 * X.x0 - 3 * X.x1)


@honest
def rounded_measurements(rng):
    X = table(rng.normal(size=(2000, 2)).round(1))
    return X, drawn(rng, 4 * X.x0 * X.x1)


@honest
def diagnosis_codes(rng):
    code, X = rng.integers(25, size=1500), table(rng.normal(size=(1500, 2)))
    return X.assign(code=[f"E{100 + number}" for number in code]), drawn(rng, rng.normal(0, 2, 25)[code] + X.x0)


@honest
def stepped_dose(rng):
    X = table(rng.normal(size=(1000, 2))).assign(dose=5 * np.arange(1000))
    return X, drawn(rng, (X.dose - 2500) / 700 + X.x0)


@honest
def sorted_by_class(rng):
    y = np.arange(1200) // 100
    return table(rng.normal(size=(12, 4))[y] + rng.normal(0, 0.6, (1200, 4))), y


@honest
def p2(rng):
    data = ds.load_dataset("p2", seed=int(rng.integers(1000)))
    return data.X, data.y


@honest
def chequerboard(rng):
    X = table(rng.uniform(0, 8, (2000, 2)))
    return X, (X.x0 // 1 + X.x1 // 1) % 2 == 0


@honest
def tight_clusters(rng):
    """No test can tell these from patients, so the verdict must give both answers."""
    return visits(rng, 40, 30, 3, 0.05)[1:]

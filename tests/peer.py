"""DESlib, for the agreement tests and the speed benchmark."""

from unittest.mock import patch

from deslib import dcs, des
from deslib.des import probabilistic
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

DESLIB = {
    "knora-e": des.KNORAE,
    "knora-u": des.KNORAU,
    "des-p": des.DESP,
    "des-knn": des.DESKNN,
    "des-mi": des.DESMI,
    "des-clustering": des.DESClustering,
    "knop": des.KNOP,
    "meta-des": des.METADES,
    "rrc": probabilistic.RRC,
    "des-kl": probabilistic.DESKL,
    "exponential": probabilistic.Exponential,
    "logarithmic": probabilistic.Logarithmic,
    "minimum-difference": probabilistic.MinimumDifference,
    "ola": dcs.OLA,
    "lca": dcs.LCA,
    "mla": dcs.MLA,
    "rank": dcs.Rank,
    "mcb": dcs.MCB,
    "a-priori": dcs.APriori,
    "a-posteriori": dcs.APosteriori,
}


def deslib_on_current_sklearn():
    """Its release calls a method that scikit-learn 1.7 removed."""
    return patch.object(BaseEstimator, "_validate_data", validate_data, create=True)

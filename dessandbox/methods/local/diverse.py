"""Ensembles chosen in two stages: first accurate, then diverse."""

import math
import warnings
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from dessandbox.arrays import Bools, Floats, first_best, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.local.base import K_FOR_OPTIONS, Judgement, LocalMethod, Region
from dessandbox.methods.memory import Needs, Shape, distance_needs
from dessandbox.methods.registry import MANY, register
from dessandbox.methods.space import coordinates
from dessandbox.methods.ties import share_two_stages
from dessandbox.params import Param
from dessandbox.work import report

PAPER = (
    "Soares, Santana, Canuto and de Souto (2006), Using accuracy and diversity to select classifiers to build "
    "ensembles."
)
N_CLUSTERS = Param("n_clusters", "Clusters", 5, "How many k-means clusters to form.", low=1, app_high=30, leading=True)


def double_faults(right: Bools) -> Floats:
    """For each member, the share of rows on which it and another member are both wrong, summed over the others."""
    wrong = ~right
    return (wrong * (wrong.sum(axis=-1, keepdims=True) - 1)).mean(axis=-2)


def two_stages(region: Region, accuracy: Floats, faults: Floats, share: float) -> tuple[Bools, Bools]:
    """The more accurate half of the pool, and the `share` of the pool among them with the fewest faults."""
    size = accuracy.shape[1]
    accurate = region.top(accuracy, max(1, size // 2))
    return accurate, accurate & top_mask(np.where(accurate, -faults, -np.inf), math.ceil(share * size))


def _credit_needs(shape: Shape) -> Needs:
    """A selection keeps the double faults and two masks, from which it computes its credit."""
    return Needs(held=1.25 * shape.instances * shape.members)


def _stages_in_words(accurate: Bools, chosen: Bools) -> str:
    return (
        f"Accuracy there shortlists {words.members(accurate)}. Of those, it keeps {chosen.sum()} with the fewest "
        "double faults (errors shared with other members). Ties go to the first in the pool."
    )


@register(
    "des-knn",
    "DES-KNN",
    MANY,
    reference=PAPER,
    rule=r"E = \mathrm{lowest}_{\lceil 0.3 M \rceil} \text{ double fault of } "
    r"\mathrm{highest}_{\lfloor 0.5 M \rfloor} \mathrm{Acc}_m(N_k(x))",
)
class DesKnn(LocalMethod):
    """Takes the half of the pool that is most accurate on the k nearest validation rows.
    From those, it selects the 30% of the pool that share the fewest errors with other members.
    """

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + _credit_needs(shape)

    def _judge(self, region: Region) -> Judgement:
        accuracy, faults = region.right.mean(axis=1), double_faults(region.right)
        accurate, chosen = two_stages(region, accuracy, faults, 0.3)

        def summary(i: int) -> str:
            return f"The region is {words.count(region.k, 'neighbour')}. {_stages_in_words(accurate[i], chosen[i])}"

        credit = partial(share_two_stages, accurate, region.eligible, faults)
        return Judgement(chosen, accuracy, "Local accuracy", summary, columns={"Double faults": faults}, credit=credit)


@register(
    "des-clustering",
    "DES-Clustering",
    MANY,
    reference=PAPER,
    rule=r"E = \mathrm{lowest}_{\lceil 0.33 M \rceil} \text{ double fault of } "
    r"\mathrm{highest}_{\lfloor 0.5 M \rfloor} \mathrm{Acc}_m(\text{cluster of } x)",
)
class DesClustering(LocalMethod):
    """Clusters the validation rows, and picks an accurate and diverse ensemble for each cluster.
    An instance gets the ensemble of the nearest cluster.

    Attributes
    ----------
    n_clusters_ : int
        The number of clusters that have rows.
    clusters_ : ndarray of shape (validation rows,)
        The cluster of each validation row.
    accuracy_, faults_ : ndarray of shape (clusters, members)
        Each member's accuracy and double faults in each cluster.
    """

    k: int = param(K_FOR_OPTIONS)
    n_clusters: int = param(N_CLUSTERS)

    def _needs(self, shape: Shape) -> Needs:
        rows, width = shape.validation_rows, shape.width(self.metric)
        # k-means holds the points, a centred copy and their variance, and a few sets of centres.
        kmeans = 3 * rows * width + 6 * min(int(self.n_clusters), rows) * (rows + width + shape.members)
        own = Needs(held=kmeans + 1.5 * shape.answers, per_instance=rows + width)
        return super()._needs(shape) + own + _credit_needs(shape) + distance_needs(shape, self.metric)

    def _learn(self) -> None:
        from sklearn.cluster import KMeans

        super()._learn()
        points = coordinates(self.validation_, self.metric)
        report("Clustering", 0, 1)
        with warnings.catch_warnings(), threadpool_limits(1, user_api="openmp"):
            warnings.simplefilter("ignore", ConvergenceWarning)  # repeated rows can leave a cluster empty
            kmeans = KMeans(min(int(self.n_clusters), len(points)), random_state=self.seed_).fit(points)
        used, self.clusters_ = np.unique(first_best(-cdist(points, kmeans.cluster_centers_)), return_inverse=True)
        self.centres_, self.n_clusters_ = kmeans.cluster_centers_[used], len(used)
        parts = [self.right_[self.clusters_ == cluster] for cluster in range(len(used))]
        self.accuracy_ = np.array([right.mean(axis=0) for right in parts])
        self.faults_ = np.array([double_faults(right) for right in parts])

    def _judge(self, region: Region) -> Judgement:
        cluster = first_best(-cdist(coordinates(region.instances, self.metric), self.centres_))
        accuracy, faults = self.accuracy_[cluster], self.faults_[cluster]
        accurate, chosen = two_stages(region, accuracy, faults, 0.33)
        inside = self.clusters_ == cluster[:, None]

        def summary(i: int) -> str:
            return (
                f"The instance falls in cluster {cluster[i] + 1} of {self.n_clusters_}, which has "
                f"{words.count(inside[i].sum(), 'validation row')}. {_stages_in_words(accurate[i], chosen[i])}"
            )

        return Judgement(
            chosen,
            accuracy,
            "Accuracy in the cluster",
            summary,
            row_weights=inside.astype(float),
            columns={"Double faults": faults},
            clusters=self.clusters_,
            credit=partial(share_two_stages, accurate, region.eligible, faults),
        )

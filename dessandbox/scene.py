"""The scene that `explore` returns: comparing methods on it, and opening it as a file or in the app.

Saving and serving import their packages when they are called, since Plotly and the screens take long to load.
"""

import copy
import html
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dessandbox.arrays import Bools, Labels
from dessandbox.data.dataset import Dataset
from dessandbox.data.display import Display
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError, warn
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.comparison import score_table
from dessandbox.experiment.entrants import by_label, entrants_of
from dessandbox.experiment.places import places_table
from dessandbox.experiment.plane import Plane
from dessandbox.experiment.seen import ADVICE
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import MethodChoice, Spec, display_name, for_measure, selecting_spec
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.verdict import Verdict
from dessandbox.methods.rival import Rival
from dessandbox.methods.words import count
from dessandbox.pool.pool import Pool

if TYPE_CHECKING:
    from dessandbox.server.launcher import Server

BESIDE = ("ensemble", "best", "random-forest", "oracle")


class Scene:
    """The data, split and pool of a `Setup`, on which to compare methods. `explore` makes one.

    Results are cached, so asking again costs nothing.

    Parameters
    ----------
    setup : Setup
    data : Dataset, optional
        The setup's rows, if you have them already.
    parts : Split, optional
        The same for its split.
    method : str or Method, optional
        The method to open on, as in `explore`.
    """

    def __init__(
        self,
        setup: Setup,
        data: Dataset | None = None,
        parts: Split | None = None,
        *,
        method: MethodChoice | None = None,
    ) -> None:
        self.cached = CachedScene(setup, data, parts, method=method)

    @property
    def setup(self) -> Setup:
        """Which data, split and pool these are."""
        return self.cached.setup

    @property
    def spec(self) -> Spec:
        """The method to open on, with its parameters."""
        return self.cached.spec

    @property
    def data(self) -> Dataset:
        """The rows that are used."""
        return self.cached.data

    @property
    def parts(self) -> Split:
        """Their split into training, validation and test rows."""
        return self.cached.parts

    @property
    def pool(self) -> Pool:
        """The members."""
        return self.cached.pool

    @property
    def trial(self) -> Trial:
        """The split and the pool together, with the members' outputs."""
        return self.cached.trial

    @property
    def classes(self) -> Labels:
        """Every class of the data or the pool, sorted. Its position gives a class its colour."""
        return self.cached.classes

    @property
    def display(self) -> Display | None:
        """How a row is shown: as a picture, as a text, or with None only by its columns."""
        return self.cached.display

    @property
    def plane(self) -> Plane:
        """The map that the scene opens on."""
        return self.cached.plane

    @property
    def on(self) -> Bools:
        """Which of the `whole` scene's members this one has."""
        return self.cached.on

    @property
    def whole(self) -> "Scene":
        """The same scene with every member on."""
        whole = copy.copy(self)
        whole.cached = self.cached.whole
        return whole

    def __repr__(self) -> str:
        sizes = [len(y) for y in (self.parts.y_train, self.parts.y_val, self.parts.y_test)]
        rows = "{:,} training, {:,} validation and {:,} test rows".format(*sizes)
        return f"<Scene: {self.data.name}, {rows}; {count(len(self.pool), 'member')}; {self.spec}>"

    def _repr_html_(self) -> str:
        from dessandbox.publishing.saving import notebook

        if finding := self.cached.seen_rows():
            return f"<p>{html.escape(finding)} {ADVICE}</p>"
        return notebook(self.cached)

    def compare(
        self,
        methods: Iterable[Any] | Mapping[str, Any] | None = None,
        *,
        measure: str = "accuracy",
        voting: str | None = None,
        unseen: bool = False,
    ) -> pd.DataFrame:
        """Score methods, baselines and your own classifiers on the test rows.

        A scikit-learn classifier is a *rival*. A copy of it is trained on the training and validation rows, like the
        forest, with the scene's seed where it has none. What it has learned before is not used. It gets the encoded
        rows, but a pipeline gets them as written, unless it has no step that can take their text or gaps.
        One with the parameter `pool_classifiers`, as in DESlib, gets the pool's members there, and is fitted on the
        encoded validation rows, with the classes as 0, 1, and so on. Log loss needs `predict_proba`, and AUC that or
        `decision_function`.

        Parameters
        ----------
        methods : list or dict, optional
            Ids with optional parameters, such as "knora-u:k=3", registered classes or their instances, and rivals.
            A dict names them: {"Ours": "knora-e:k=3", "AdaBoost": AdaBoostClassifier()}. By default, the scene's
            method beside your own ensemble, the whole pool, its best member, a forest and the oracle.
        measure : str, default="accuracy"
            A key of `MEASURES`. It gets an interval, and the static methods choose their members by it.
        voting : {"hard", "soft"}, optional
            For every method that does not state its own. AUC and log loss read soft votes, unless this is "hard".
        unseen : bool, default=False
            As in `verdict`.

        Returns
        -------
        pandas.DataFrame
            Indexed by the ids or names, with a column for every measure. `accuracy`, `balanced_accuracy` and
            `measure` each come with the `_low` and `_high` end of a 95% interval. `mean_selected` counts members,
            and `fallback` is the share of rows on which nobody qualified. `by_order` is the share that would get
            another class if the last of tied members were taken instead of the first. `cost` is the mean cost of the
            members that were asked; without costs, their number.
        """
        self.cached.refuse_seen_rows(unseen)
        if methods is None:
            methods = [str(self.spec), *self.trial.own_ensemble, *self.cached.usable(BESIDE)]
        entrants = entrants_of(methods)
        if not entrants:
            raise UserError("Name at least one method to compare.")
        labelled = by_label(entrants)
        outcomes, names = {}, []
        for label, entrant in labelled.items():
            if isinstance(entrant.runs, Rival):
                outcomes[label] = self.trial.run(entrant.runs)
                names.append(label)
            else:
                outcomes[label] = self.cached.outcome(for_measure(entrant.runs, measure, voting))
                names.append(entrant.name or display_name(label))
        return score_table(outcomes, measure).assign(name=names)

    def verdict(
        self,
        methods: Iterable[MethodChoice] | None = None,
        *,
        measure: str = "accuracy",
        voting: str | None = None,
        unseen: bool = False,
    ) -> Verdict:
        """Does selection help on this data and pool? Print the result for the answer and what to keep.

        One method is chosen by cross-validation on the validation rows. On the test rows it then meets the best
        member, the plain vote, the best static weighting, your own ensemble and a random forest, with paired
        bootstrap intervals.

        Parameters
        ----------
        methods : list, optional
            The selection methods to choose from. By default, the scene's method, gate, KNORA-U, KNORA-E,
            META-DES and OLA.
        measure : str, default="accuracy"
            A key of `MEASURES`. The rivals choose their members by it.
        voting : {"hard", "soft"}, optional
            As in `compare`, whose numbers the verdict quotes.
        unseen : bool, default=False
            Fitted models that have evidently learned from some of these rows get a `UserError` in place of a result.
            Pass True if you know that they have not.

        Returns
        -------
        Verdict
            Its `winner` is a scikit-learn classifier for new rows in their raw columns. If the members have costs,
            its `saving` says whether selection saves any.

        Examples
        --------
        >>> scene = Scene(Setup("p2", "local-linear"))
        >>> verdict = scene.verdict(["knora-e", "ola"])
        >>> verdict.helps, verdict.winner.predict(pd.DataFrame({"x1": [5.0], "x2": [0.5]})).tolist()
        (True, ['A'])
        """
        return self.cached.verdict(methods, measure, voting, unseen)

    def frontier(self, *, measure: str = "accuracy", voting: str | None = None, unseen: bool = False) -> pd.DataFrame:
        """Score against cost on the test rows: the table behind Compare's chart.

        Parameters
        ----------
        measure, voting, unseen
            As in `compare`.

        Returns
        -------
        pandas.DataFrame
            With the columns `method`, `settings`, `cost` and `score`. The method "member" has a row for each member,
            named in `settings`. "random" has the corners of the line that picking among them at random would give.
            Then come the static methods, and the router and the cascade at their defaults ("auto") and from cheap
            to dear.

        Examples
        --------
        >>> Scene(Setup("iris", size=3)).frontier().method.unique().tolist()
        ['member', 'random', 'best', 'ensemble', 'greedy', 'router', 'cascade']
        """
        return self.cached.frontier(measure, voting, unseen)

    def where(self, method: MethodChoice | None = None, member: str | None = None) -> pd.DataFrame:
        """How often each member answers on the test rows, and where, in the data's own columns.

        The places come from a two-level tree on those same rows, so small differences can be chance. Of members that
        tie, the first in the pool answers. A warning says so if that decides the class of many rows.

        Parameters
        ----------
        method : str or Method, optional
            By default, the scene's method.
        member : str, optional
            A member's name, to get all of its up to four places. By default, each member's best place.

        Returns
        -------
        pandas.DataFrame
            Indexed by member. `share` is the share of all test rows that it answers, alone or in a vote. On
            `ties_won` of all rows it answers only by winning a tie, and on `ties_lost` it loses one.
            `where` is a rule, `rows` counts the test rows that meet it, and `share_there` is its share of those.
            For pictures, texts and embeddings, `where` names a few typical rows in place of a rule, and `typical`
            has their positions among the test rows.

        Examples
        --------
        >>> Scene(Setup("iris", size=3)).where("ola").columns.tolist()
        ['share', 'ties_won', 'ties_lost', 'where', 'rows', 'share_there']
        """
        spec = self.spec if method is None else selecting_spec(method)
        if member is not None and member not in self.pool.names:
            raise UserError(f"There is no member named {member!r}. The first are {', '.join(self.pool.names[:5])}.")
        effect = self.cached.outcome(spec).order_effect
        if effect and effect.is_large:
            warn(effect.sentence(display_name(spec.id)))
        return places_table(self.trial, self.cached.selection(spec), member)

    def save(
        self,
        path: str | Path,
        methods: Iterable[MethodChoice] | None = None,
        *,
        row: int | None = None,
        include: Iterable[Hashable] = (),
        unseen: bool = False,
    ) -> Path:
        """Write the stage to one file. It holds the rows that it shows, so share it as you would the data.

        Parameters
        ----------
        path : str or path
            With ".html", a live page that needs no server. With ".svg", a still picture for slides.
        methods : list, optional
            Selection methods, as in `compare`. By default, the scene's method. A picture takes only one.
        row : int, optional
            The test row to open on, by position. By default, one on which selection matters.
        include : list of str, optional
            Columns that the models leave out, such as names, which the page should show all the same.
        unseen : bool, default=False
            As in `verdict`.

        Returns
        -------
        pathlib.Path
            The file.
        """
        from dessandbox.publishing.saving import save

        self.cached.refuse_seen_rows(unseen)
        return save(self.cached, path, methods, row, include)

    def serve(self, port: int | None = None, *, wait: bool | None = None) -> "Server":
        """Start the app on this scene, for this machine only, and print its address.

        Parameters
        ----------
        port : int, optional
            By default 8501, or the next free one.
        wait : bool, optional
            Whether to return only after Ctrl-C. By default a script waits, and a notebook or a prompt goes on.

        Returns
        -------
        Server
            With its `url`, and `stop()`. It also ends with this Python process.
        """
        from dessandbox.server.launcher import Server

        return Server.start(self.cached, port, wait)

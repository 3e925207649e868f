"""A setup's data, split and pool, and everything that is worked out from them."""

import html
import pkgutil
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from urllib.parse import quote

import numpy as np
import pandas as pd

from dessandbox import work
from dessandbox.arrays import Floats, Ints
from dessandbox.data.dataset import Dataset
from dessandbox.data.display import Display
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError, warn
from dessandbox.experiment.baselines import BASELINES, FOREST, OWN_ENSEMBLE
from dessandbox.experiment.cache import Cache
from dessandbox.experiment.columns import Segment, columns_by_relevance, segments
from dessandbox.experiment.comparison import score_table
from dessandbox.experiment.frontier import frontier
from dessandbox.experiment.memory import method_bytes, pool_bytes
from dessandbox.experiment.order import OrderEffect, member_shares
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.plane import Plane, default_columns
from dessandbox.experiment.saving import Saving, assess_saving
from dessandbox.experiment.seen import ADVICE, SeenRowsError, seen_rows_finding
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import (
    MethodChoice,
    Spec,
    display_name,
    for_measure,
    on_outputs,
    selecting_spec,
    spec_of,
)
from dessandbox.experiment.trial import FOLDS, Trial
from dessandbox.experiment.typical import described
from dessandbox.experiment.verdict import CANDIDATES, Verdict, judge
from dessandbox.methods.base import Method
from dessandbox.methods.measures import MEASURE
from dessandbox.methods.memory import Shape
from dessandbox.methods.selection import Explanation, Selection
from dessandbox.methods.words import count
from dessandbox.pool.outputs import Outputs

P = ParamSpec("P")
T = TypeVar("T")

OPENING_METHOD = "knora-e"
WHOLE_POOL = Spec("ensemble")
BESIDE = ("ensemble", "best", "random-forest", "oracle")
WITHOUT_MEMBERS = (FOREST, "single-svm", OWN_ENSEMBLE)  # costly baselines that do not depend on the members
NO_NEW_POINTS = "Saved predictions have no answer at a new point, so there is no background and no editor."
TEXT_MARK = "t"  # stands before a typed text in a link, which no number starts with
BUDGET = 120 * 10**6
SMALL = 150_000  # rows times members and features


@dataclass(frozen=True)
class Instance:
    """A test `row`, perhaps with `edits` to its encoded features, after which its class is unknown.

    A typed text is an edit of its column's first feature.
    """

    row: int
    edits: tuple[tuple[int, float | str], ...] = ()

    @property
    def edit_text(self) -> str:
        """The edits as a link has them, with digits enough to give a typed value back as it was typed."""
        return ",".join(f"{feature}:{_in_link(value)}" for feature, value in self.edits)

    @property
    def name(self) -> str:
        return "Your point" if self.edits else f"Test row {self.row}"


def _in_link(value: float | str) -> str:
    return TEXT_MARK + quote(value, safe="", errors="replace") if isinstance(value, str) else f"{value:.15g}"


def cached(method: Callable[Concatenate["Scene", P], T]) -> Callable[Concatenate["Scene", P], T]:
    @wraps(method)
    def get(scene: "Scene", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return scene.cache.get((method.__name__, args, *kwargs.items()), lambda: method(scene, *args, **kwargs))

    return get


def cached_outcome(
    method: Callable[Concatenate["Scene", Spec, P], Outcome],
) -> Callable[Concatenate["Scene", Spec, P], Outcome]:
    """Like `cached`. Equal specs share one outcome, but with `voting=hard` stated its `proba` is the vote shares."""
    remembered = cached(method)

    @wraps(method)
    def get(scene: "Scene", spec: Spec, /, *args: P.args, **kwargs: P.kwargs) -> Outcome:
        return remembered(scene, spec, *args, **kwargs).read_as(spec.asks_hard)

    return get


class Scene:
    """The data, split and pool of a `Setup`, with cached results. Visitors with the same setup share a scene.

    Attributes
    ----------
    setup : Setup
    spec : Spec
        The method to open on, with its parameters.
    data : Dataset
        The rows that are used.
    trial : Trial
        Their split (`trial.parts`), and the members' outputs.
    pool : Pool
    classes : array
        Every class of the data or the pool, sorted. Its position gives a class its colour.
    plane : Plane
        The map that the scene opens on.
    whole : Scene
        The same with every member on. A scene with members off takes their answers from it.
    on : array of bool
        Which of the whole scene's members this one has.
    """

    def __init__(
        self,
        setup: Setup,
        data: Dataset | None = None,
        parts: Split | None = None,
        whole: "Scene | None" = None,
        *,
        method: MethodChoice | None = None,
    ) -> None:
        asked = None if method is None else selecting_spec(method)
        self._whole = (whole or Scene(setup.switching_off(()), data, parts)) if setup.off else None
        self.setup = setup
        self.data: Dataset = self._whole.data if self._whole else data or setup.dataset()
        if self._whole:
            self.trial: Trial = self._whole.trial.without(setup.off)
        else:
            self.trial = self._anywhere(partial(setup.trial, parts or setup.split(self.data)), "Building the pool")
        self.spec = asked or self.adapted(Spec(OPENING_METHOD))
        self.on = ~np.isin(self.whole.trial.places, setup.off)
        self.pool, self.parts = self.trial.pool, self.trial.parts
        self.classes = np.union1d(self.data.classes, self.pool.classes)
        self.cache = Cache(BUDGET, shared=(self.trial, self.parts, self.pool, self.trial.val, self.trial.test))
        profiles = None if self.trial.has_features else self.whole.trial.profiles
        self.plane = Plane(self.parts, default_columns(self.parts), 48 if len(self.on) <= 200 else 32, profiles)

    def __repr__(self) -> str:
        sizes = [len(y) for y in (self.parts.y_train, self.parts.y_val, self.parts.y_test)]
        rows = "{:,} training, {:,} validation and {:,} test rows".format(*sizes)
        return f"<Scene: {self.data.name}, {rows}; {count(len(self.pool), 'member')}; {self.spec}>"

    def _repr_html_(self) -> str:
        if finding := self.seen_rows():
            return f"<p>{html.escape(finding)} {ADVICE}</p>"
        return _host("publishing.saving:notebook")(self)

    def compare(
        self,
        methods: Iterable[MethodChoice] | None = None,
        *,
        measure: str = "accuracy",
        voting: str | None = None,
        unseen: bool = False,
    ) -> pd.DataFrame:
        """Score methods and baselines on the test rows.

        Parameters
        ----------
        methods : list, optional
            Ids with optional parameters, such as "knora-u:k=3", or registered classes or their instances.
            By default, the scene's method beside your own ensemble, the whole pool, its best member, a forest and
            the oracle.
        measure : str, default="accuracy"
            A key of `MEASURES`. It gets an interval, and the static methods choose their members by it.
        voting : {"hard", "soft"}, optional
            For every method that does not state its own. AUC and log loss read soft votes, unless this is "hard".
        unseen : bool, default=False
            As in `verdict`.

        Returns
        -------
        pandas.DataFrame
            Indexed by the ids as given, with a column for every measure. `accuracy`, `balanced_accuracy` and
            `measure` each come with the `_low` and `_high` end of a 95% interval. `mean_selected` counts members,
            and `fallback` is the share of rows on which nobody qualified. `by_order` is the share that would get
            another class if the last of tied members were taken instead of the first. `cost` is the mean cost of the
            members that were asked; without costs, their number.
        """
        self._refuse_seen_rows(unseen)
        if methods is None:
            methods = dict.fromkeys([str(self.spec), *self.trial.own_ensemble, *self.usable(BESIDE)])
        given = [methods] if isinstance(methods, str) else list(methods)
        specs = {method if isinstance(method, str) else str(spec_of(method)): spec_of(method) for method in given}
        if not specs:
            raise UserError("Name at least one method to compare.")
        outcomes = {name: self.outcome(for_measure(spec, measure, voting)) for name, spec in specs.items()}
        return score_table(outcomes, measure)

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
            Those to choose from, as in `compare`. By default, the scene's method, gate, KNORA-U, KNORA-E,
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
        methods = [str(self.spec), *self.usable(CANDIDATES)] if methods is None else methods
        given = [methods] if isinstance(methods, str) else methods
        return self.judged(tuple(str(spec_of(one)) for one in given), measure, voting, unseen)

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
        self._refuse_seen_rows(unseen)
        return frontier(self.trial, MEASURE.check(measure), voting, self._tested)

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
        selection, effect = self.selection(spec), self.outcome(spec).order_effect
        if effect and effect.is_large:
            warn(effect.sentence(display_name(spec.id)))
        shares, found = member_shares(selection), []
        for place, name in enumerate(self.pool.names):
            if member not in (None, name):
                continue
            places = self.segments((selection.weights[:, place] > 0).astype(float))
            for segment in places if member else places[:1]:
                sizes = {"rows": segment.rows.sum(), "share_there": segment.share}
                found.append({"member": name, **shares.iloc[place], **described(self.parts, segment), **sizes})
        return pd.DataFrame(found).set_index("member")

    def segments(self, credit: Floats) -> list[Segment]:
        """Groups of test rows that differ in a member's `credit`: by their features, or without any, by the votes."""
        if self.trial.has_features:
            return segments(self.parts, credit)
        votes = pd.DataFrame(self.trial.test.labels, columns=[f"the vote of {name}" for name in self.pool.names])
        rows = np.arange(len(votes))
        return segments(Split.from_rows(Dataset(votes.astype("category"), credit), rows, rows, rows), credit)

    def usable(self, methods: Iterable[str]) -> tuple[str, ...]:
        """These default methods, adapted to the members' outputs if the rows have no features."""
        return tuple(methods) if self.trial.has_features else on_outputs(methods)

    def adapted(self, spec: Spec) -> Spec:
        """`usable` for one method. One that needs features is returned unchanged, and raises an error when run."""
        return next(map(spec_of, self.usable([str(spec)])), spec)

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
            As in `compare`, without baselines. By default, the scene's method. A picture takes only one.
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
        self._refuse_seen_rows(unseen)
        return _host("publishing.saving:save")(self, path, methods, row, include)

    def serve(self, port: int | None = None, *, wait: bool | None = None) -> Any:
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
        return _host("server.launcher:Server.start")(self, port, wait)

    @property
    def display(self) -> Display | None:
        """How a row is shown: as a picture, as a text, or with None only by its columns."""
        return self.parts.display

    @property
    def whole(self) -> "Scene":
        return self._whole or self

    @cached_outcome
    def outcome(self, spec: Spec) -> Outcome:
        """A method's or a baseline's answers for the test rows."""
        if self._whole and spec.id in WITHOUT_MEMBERS:
            return self._whole.outcome(spec)
        return self._run(spec, False)

    @cached_outcome
    def brief_outcome(self, spec: Spec, on_validation: bool) -> Outcome:
        """An outcome without its method and competences, for pages that hold many at once."""
        if spec.id in BASELINES and not on_validation:
            return self.outcome(spec)  # small already, and other pages need it too
        return self._run(spec, on_validation).brief()

    def _tested(self, spec: Spec) -> Outcome:
        """The brief outcome on the test rows."""
        return self.brief_outcome(spec, False)

    def _run(self, spec: Spec, on_validation: bool) -> Outcome:
        trial = self.trial.on_validation() if on_validation else self.trial
        self._admit(spec, len(trial.test))
        if spec.id == FOREST:  # a method's outcome would bring a copy of the pool back
            return self._anywhere(partial(trial.run, spec), "Growing a random forest to compare with")
        outcome = trial.run(spec)
        if outcome.selection is None or outcome.method is None:
            return outcome
        effect = OrderEffect.of(outcome.selection, trial.test, trial.y_test, outcome.method.voting)
        return replace(outcome, order_effect=effect)

    @cached
    def seen_rows(self) -> str:
        """What shows that fitted models have seen some of these rows, in words. It is empty if nothing does."""
        return seen_rows_finding(self.trial, self._tested)

    def _refuse_seen_rows(self, unseen: bool) -> None:
        if not unseen and (finding := self.seen_rows()):
            raise SeenRowsError(finding)

    def _anywhere(self, function: Callable[[], T], what: str) -> T:
        """A server may call it in another process. It cannot be stopped there, so the scene must be small."""
        setup, (rows, features) = self.setup, self.data.X.shape
        is_small = setup.size is not None and not setup.cross_fit and rows * (setup.size + features) <= SMALL
        return work.supervisor.run(function, what) if is_small else function()

    def _admit(self, spec: Spec, instances: int) -> None:
        """In a server, wait for a turn and for the memory to run the method on this many instances."""
        name = display_name(spec.id)
        work.report(f"Running {name}", 0, 1)
        shape = Shape(len(self.trial.val), instances, len(self.pool), len(self.classes), self.parts.X_val.shape[1])
        work.supervisor.claim(
            method_bytes(spec, shape), name, "Lower the members, the rows to use or the validation share"
        )

    def selection(self, spec: Spec) -> Selection:
        selection = self.outcome(spec).selection
        assert selection is not None, "a baseline selects nobody"
        return selection

    @cached
    def method(self, spec: Spec) -> Method:
        """The method, fitted on the validation rows."""
        self._admit(spec, 1)
        return self.trial.fitted(spec)

    def method_for(self, spec: Spec, instances: int) -> Method:
        """The fitted method, once there is memory to run it on this many instances."""
        method = self.method(spec)
        self._admit(spec, instances)
        return method

    @cached_outcome
    def cross_validated(self, spec: Spec) -> Outcome:
        self._admit(spec, len(self.trial.val) // FOLDS)
        return self._anywhere(partial(self.trial.cross_validated, spec), "Cross-validating")

    @cached
    def judged(self, methods: tuple[str, ...], measure: str, voting: str | None, unseen: bool) -> Verdict:
        """The cached verdict. Its key has the methods as text, since equal specs may differ in stating hard voting."""
        self._refuse_seen_rows(unseen)  # from the cache, so `judge` need not check again
        specs, related = map(spec_of, methods), (self.data, self._resplit)
        run, validate = self._tested, self.cross_validated
        return judge(self.trial, specs, measure, voting, unseen=True, run=run, validate=validate, related=related)

    @cached
    def saving(self, measure: str, voting: str | None) -> Saving:
        """The verdict's part on cost, without the rest."""
        return assess_saving(self.trial, measure, voting, self._tested, self.cross_validated)

    def _resplit(self, groups: pd.Series | None) -> Trial:
        """The same pool on another split of the same rows. It is not kept."""
        parts = self.setup.split(replace(self.data, groups=groups))
        work.supervisor.claim(pool_bytes(self.setup, parts), "A second split", "Lower the members or the rows to use")
        return self.setup.trial(parts)

    @cached
    def raw_row(self, instance: Instance) -> pd.DataFrame:
        """The instance in the data's own columns, as a table of one row."""
        row = self.parts.raw_test.iloc[[instance.row]]
        return self.parts.encoder.overwrite(row, dict(instance.edits)) if instance.edits else row

    def changed_columns(self, instance: Instance) -> list[Hashable]:
        encoder, edited = self.parts.encoder, dict(instance.edits).keys()
        editable = (*encoder.text_features.values(), *encoder.columns)
        return [column for column in editable if not edited.isdisjoint(encoder.features_of(column))]

    @cached
    def outputs(self, instance: Instance) -> Outputs:
        if instance.edits and self.pool.saved_columns:
            raise UserError(NO_NEW_POINTS)
        if self._whole:
            return self.pool.share_of(self._whole.outputs(instance), self.on)
        return self.trial.outputs(self.raw_row(instance)) if instance.edits else self.trial.test[instance.row]

    @cached
    def explain(self, spec: Spec, instance: Instance) -> Explanation:
        return self.method(spec).explain(self.outputs(instance))

    def truth(self, instance: Instance) -> Any:
        return None if instance.edits else self.trial.y_test[instance.row]

    def code_of(self, label: Any) -> int:
        return int(np.searchsorted(self.classes, label))

    @cached
    def relevant_columns(self) -> list[Hashable]:
        return columns_by_relevance(self.parts)

    @cached
    def codes(self, part: str) -> Ints:
        """The true classes of a part's rows, as positions in `classes`."""
        return np.searchsorted(self.classes, np.asarray(self.parts.part(part)[1]))


def _host(name: str) -> Callable[..., Any]:
    """Import a function of a higher layer when it is needed. Importing it at the top would be circular."""
    return pkgutil.resolve_name(f"dessandbox.{name}")

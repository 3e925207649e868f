"""A fixed set of fitted classifiers."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints, Labels, first_best
from dessandbox.data.encoding import Encoder, GapFiller
from dessandbox.data.notes import Note
from dessandbox.data.predictions.checks import classes_with, notes_on
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.members import read_members
from dessandbox.errors import UserError
from dessandbox.pool.abstentions import labels_of, recoded
from dessandbox.pool.adoption import adopt
from dessandbox.pool.costs import Costs, check_names, read_costs
from dessandbox.pool.labels import as_labels, check_coding
from dessandbox.pool.member import Member, Training
from dessandbox.pool.models import is_collection
from dessandbox.pool.outputs import MAX_SHARED_CELLS, Outputs
from dessandbox.pool.saved import Declared, as_declared, labels_in, marks_of, saved_members
from dessandbox.pool.table import Table, TablePart
from dessandbox.work import one_blas_thread, parallel_map

# For each member to ask, by position, the rows to ask it about. None stands for all rows.
Questions = Mapping[int, Ints | None]

LONE_MEMBER = Note(
    "The pool has one member, so there is nothing to select from.",
    remedy="Add more models, or, if this one is an ensemble, pass it by itself and not in a list: then its parts are "
    "the members.",
)


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    """Fitted classifiers that a method chooses from. Make one with `build_pool`, `from_fitted` or `from_columns`.

    A pool never changes, so `sklearn.clone` keeps it as it is, fitted. It takes rows in the form that its members
    were fitted on.

    Attributes
    ----------
    names, families : list of str
        Each member's name and kind.
    classes : ndarray of shape (n_classes,)
        The labels that the members know, sorted.
    columns : tuple of str or None
        The columns that the members read, if they know their names. DataFrames are matched by name.
    n_features : int or None
        How many columns that is.
    notes : tuple of str
        What a user should know about the pool, such as that members were dropped.
    cross_fitted : bool
        Whether each member is the mean of five fits.
    ensemble : Pool or None
        If the members are the parts of one ensemble, a pool whose only member is that ensemble, whole.
    saved_columns : tuple
        The columns of saved predictions that the members read. They are not used as features.
    costs : ndarray of shape (n_members,)
        What it costs to ask each member about one row. See `with_costs`; without it, each costs 1.
    has_costs : bool
        Whether costs were given.

    Examples
    --------
    >>> import dessandbox as ds
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.svm import SVC
    >>> iris = ds.load_dataset("iris")
    >>> pool = ds.Pool.from_fitted({"bayes": GaussianNB().fit(iris.X, iris.y), "svm": SVC().fit(iris.X, iris.y)})
    >>> pool.names, pool.predict(iris.X[:1]).tolist()
    (['bayes', 'svm'], [['setosa', 'setosa']])
    """

    members: tuple[Member, ...]
    classes: Labels
    columns: tuple[str, ...] | None
    n_features: int | None
    training: Training | None = None
    notes: tuple[Note, ...] = ()
    cross_fitted: bool = False
    ensemble: "Pool | None" = None
    id: str = field(default_factory=new_id)
    _marks: tuple[Mark, ...] = ()
    _is_read: bool = False  # whether the marked columns have been read beside the true labels
    _costs: Costs = ()

    @classmethod
    def from_fitted(cls, fitted: Any) -> "Pool":
        """A pool of your own fitted classifiers. They are neither copied nor changed.

        Parameters
        ----------
        fitted : dict, list or ensemble
            Classifiers with `predict` and `classes_`; a dict's keys name them. Or one forest, bagging, boosting,
            voting or stacking model, alone or at the end of a pipeline, whose parts become the members. For
            gradient boosting, each member is the model after one more round. If the models know a class under several
            spellings, such as Yes and yes, each of those counts as that class.

        Returns
        -------
        Pool
        """
        return fitted if isinstance(fitted, Pool) else cls.adopting(fitted)

    @classmethod
    def from_columns(cls, members: Declared, classes: Any = None) -> "Pool":
        """A pool of saved predictions, from any model or language. Rows bring the members' answers in columns.

        Those columns never reach distances, meta-features or baselines. A cell without an answer is an abstention:
        it is wrong, and casts no vote. A column of mostly abstentions is refused, as are logits and wrong sums.

        Parameters
        ----------
        members : dict or list
            A list of columns, whose values and the true labels then show which make one member, and whose
            probability each is. Or for each member's name its column, a list of its columns, or a dict with the
            column of each class's probability. With two classes, one class's column will do.
        classes : list, optional
            The labels that a member may give. By default, those of the data that the pool is used on.

        Returns
        -------
        Pool

        Examples
        --------
        >>> import dessandbox as ds
        >>> rows = pd.DataFrame({"llm": ["Yes", "no"], "net_p": [0.2, 0.4]})
        >>> pool = ds.Pool.from_columns({"llm": "llm", "net": {"yes": "net_p"}}, classes=["no", "yes"])
        >>> pool.predict(rows).tolist()
        [['yes', 'no'], ['no', 'no']]
        """
        return cls.of_marks(marks_of(members), classes)

    @classmethod
    def of_marks(cls, marks: tuple[Mark, ...], classes: Any = None) -> "Pool":
        """As `from_columns`, from what is declared about each column."""
        labels = np.unique([] if classes is None else classes)
        return cls(*saved_members(as_declared(marks), labels), None, None, _marks=marks).noting_size()

    def for_rows(self, X: Any, y: Any, classes: Any = None) -> "Pool":
        """Saved predictions are checked and made into members once, on these rows. Any other pool stays as it is.

        Unless the pool has classes, it takes the `classes`, or else those of `y`.
        """
        if self._is_read or not self._marks:
            return self
        table = X.table if isinstance(X, Outputs) else X if isinstance(X, Table) else Table(X)
        rows, truth = table.saved_cells, pd.Series(as_labels(y, len(table)))
        if absent := [column for column in self.saved_columns if column not in rows]:
            raise UserError(f"The pool reads the column {absent[0]!r}, which these rows lack.")
        labels = self.classes if len(self.classes) else np.unique(y if classes is None else classes)
        sources = read_members(rows, truth, labels, self._marks)
        if problems := [source.problem for source in sources if source.problem]:
            raise UserError(problems[0])
        notes = notes_on(sources, self._marks, rows, truth, classes_with(sources, labels))
        members, labels = saved_members(sources, labels)
        pool = Pool(members, labels, None, None, notes=notes, _marks=self._marks, _is_read=True)
        return pool.with_costs(self._costs).noting_size()

    @classmethod
    def adopting(cls, fitted: Any, meanings: Mapping[str, Labels] | None = None) -> "Pool":
        """As `from_fitted`. `meanings` has the labels for the models, by name, that were fitted on their indices."""
        parts = adopt(fitted, meanings)
        return cls(*parts, ensemble=None if is_collection(fitted) else cls(*adopt([fitted], meanings))).noting_size()

    def __len__(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        return f"Pool({len(self)} members, {len(self.classes)} classes)"

    def __sklearn_clone__(self) -> "Pool":
        return self

    @property
    def names(self) -> list[str]:
        return [member.name for member in self.members]

    @property
    def families(self) -> list[str]:
        return [member.family for member in self.members]

    @property
    def has_costs(self) -> bool:
        return bool(self._costs)

    @property
    def costs(self) -> Floats:
        if not self._costs:
            return np.ones(len(self))
        by_name = dict(self._costs)
        if not by_name.keys() >= set(self.names):
            check_names(self._costs, self.names)
        return np.array([by_name[name] for name in self.names])

    def with_costs(self, costs: Any) -> "Pool":
        """The same pool, with what it costs to ask each member about one row.

        Parameters
        ----------
        costs : dict or None
            A number from 0 up for every member, by name, in any one unit: cents, milliseconds or joules.
            None takes the costs away.

        Returns
        -------
        Pool

        Examples
        --------
        >>> pool = Pool.from_columns({"small": "small_label", "large": "large_label"})
        >>> pool.with_costs({"small": 1, "large": 20}).costs.tolist()
        [1.0, 20.0]
        """
        read = read_costs(costs)
        # Which of the listed columns make one member, and so its name, is known only after `for_rows`.
        if self._is_read or all(mark.member is not None for mark in self._marks):
            check_names(read, self.names)
        return replace(self, _costs=read)

    @property
    def saved_columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(mark.column for mark in self._marks))

    @property
    def encoder(self) -> Encoder | GapFiller | None:
        """How rows become numbers for a recipe's members, if they were built on rows with text or gaps."""
        return None if self.training is None else self.training.table.encoder

    @property
    def calibrates(self) -> bool:
        """Whether some members' probabilities come from Platt scaling, which is fitted when they are first read."""
        return self.training is not None and any(member.has_scores_only for member in self.members)

    def outputs(self, X: Any) -> Outputs:
        """Get every member's predictions once. Methods accept the result in place of `X`."""
        if isinstance(X, Outputs):
            if X.pool_id == self.id:
                return X
            if not self._marks:
                raise UserError("These outputs come from another pool. Pass this pool's outputs, or X itself.")
            X = X.table  # saved answers are in the rows
        table = self.table_of(X)
        if not len(self.classes):
            return self.of_marks(self._marks, labels_in(self._marks, table.frame)).outputs(table)
        if self.cross_fitted and len(table) * len(self) * len(self.classes) <= MAX_SHARED_CELLS:
            proba = self._proba(table, None, self.classes)  # the votes follow from these, so they are kept
            return Outputs(table, first_best(proba).astype(np.int16), self.classes, self.id, self._proba, _proba=proba)
        votes = np.empty((len(table), len(self)), dtype=np.int16)
        with nullcontext() if self._marks else one_blas_thread():  # saved answers call no model
            self.fill_votes(votes, self.for_members(table), dict.fromkeys(range(len(self))), self.classes)
        return Outputs(table, votes, self.classes, self.id, self._proba)

    def table_of(self, X: Any) -> Table:
        """The rows as `outputs` holds them. A Table keeps its own columns and encoding, for the distances."""
        table = X if isinstance(X, Table) else self.for_members(Table(X))
        return table.with_predictions(self.saved_columns)

    def predict(self, X: Any) -> Labels:
        """Every member's label, shape (n_rows, n_members)."""
        return self.outputs(X).labels

    def drop_weak(self, X: Any, y: Any) -> "Pool":
        """A pool without the members that are less accurate than 1 / n_classes on these rows."""
        pool = self.for_rows(X, y)
        return pool.without_weak(pool.outputs(X), y)[0]

    def without_weak(self, outputs: Outputs, y: Any) -> tuple["Pool", Outputs]:
        """`drop_weak`, with the new pool's outputs for the same rows, so that no member is asked twice."""
        self.check_labels(outputs, y)
        strong = outputs.right(y).mean(axis=0) >= 1 / len(self.classes) - TOLERANCE
        chance = f"less accurate than chance (1/{len(self.classes)}) on the validation rows"
        if not strong.any():
            return self.noting(Note(f"Every member is {chance}, so all are kept.")), outputs
        if strong.all():
            return self, outputs
        dropped = Note(f"{(~strong).sum()} of {len(self)} members were {chance}, and were dropped.")
        pool = self.keeping(strong).noting(dropped)
        return pool, pool.share_of(outputs, strong)

    def keeping(self, kept: Bools) -> "Pool":
        """A pool of the very same members where `kept` is true."""
        members = tuple(member for member, keep in zip(self.members, kept, strict=True) if keep)
        return replace(self, members=members, id=new_id())

    def share_of(self, outputs: Outputs, kept: Bools) -> Outputs:
        """This pool's outputs, taken from those of the larger pool on which `keeping(kept)` was called."""
        return outputs.of_members(kept, self.id, self._proba)

    def noting(self, note: Note) -> "Pool":
        """The same pool with one more note."""
        return self if note in self.notes else replace(self, notes=(*self.notes, note))

    def noting_size(self) -> "Pool":
        """The same pool, with a note if it has one member."""
        return self.noting(LONE_MEMBER) if len(self) == 1 else self

    def check_labels(self, outputs: Outputs, y: Any) -> None:
        """Raise a UserError if members were fitted on another coding of the labels `y`, such as 0/1 for 1/2."""
        y = as_labels(y, len(outputs))
        if set(self.classes.tolist()) <= set(y.tolist()):
            return
        if self.training is not None:  # a recipe's members share one coding, though a sample may lack classes
            check_coding("The pool", self.classes, outputs.labels, y)
            return
        alike = defaultdict(list)
        for index, member in enumerate(self.members):
            alike[frozenset(member.codes.tolist())].append(index)
        for codes, indices in alike.items():
            said = labels_of(outputs.votes[:, indices], outputs.classes)
            check_coding(f"Member {self.members[indices[0]].name!r}", self.classes[list(codes)], said, y)

    def trained_on(self, table: Table) -> bool:
        """Whether these are mostly the rows that the members learned from. An adopted pool cannot tell."""
        if self.training is None:
            return False
        known = pd.Series(_digests(self.training.table))
        # Where training rows repeat each other, fresh rows will repeat them about as often.
        by_chance = known.duplicated(keep=False).mean()
        matched = np.isin(_digests(self.for_members(table)), known).mean()
        return bool(matched - by_chance > max(0.5 * (1 - by_chance), 0.25))

    def for_members(self, table: Table) -> Table:
        """The rows with the members' columns and encoding."""
        return table.aligned(self.columns, self.n_features).encoded_by(self.encoder)

    def fill_votes(self, votes: Ints, rows: Table, questions: Questions, classes: Labels) -> None:
        """Ask members about `rows` from `for_members`, and write their answers into `votes`, which index `classes`.

        The caller limits BLAS to one thread.
        """

        def ask(index: int, asked: Table) -> Ints:
            return self.members[index].votes(asked)

        places = np.searchsorted(classes, self.classes) if len(classes) > len(self.classes) else None
        for index, at, said in self._answers(ask, rows, questions, "Asking the members"):
            votes[at, index] = said if places is None else recoded(said, places)

    def fill_proba(
        self, proba: Floats, rows: Table, questions: Questions, classes: Labels, votes: Ints | None = None
    ) -> None:
        """As `fill_votes`. If all rows are asked about, the members' own `votes` are used to check them."""

        def ask(index: int, asked: Table) -> Floats:
            return self.members[index].proba(asked, self.training, None if votes is None else votes[:, index])

        places = np.searchsorted(classes, self.classes)
        for index, at, said in self._answers(ask, rows, questions, "Getting probabilities"):
            at = at if isinstance(at, slice) else at[:, None]
            proba[at, index, places[self.members[index].codes]] = said

    def _answers(
        self, ask: Callable[[int, Table], Any], rows: Table, questions: Questions, what: str
    ) -> Iterator[tuple[int, Ints | slice, Any]]:
        """Each member's position, its rows, and what `ask` gets from it."""

        def answer(index: int) -> tuple[int, Ints | slice, Any]:
            at = questions[index]
            if at is None:
                return index, slice(None), ask(index, rows)
            if self._marks:  # a whole column shows how its numbers are written, and reading it calls no model
                return index, at, ask(index, rows)[at]
            return index, at, ask(index, TablePart(rows, at))

        return parallel_map(answer, list(questions), what)

    def _proba(self, table: Table, votes: Ints | None, classes: Labels) -> Floats:
        """Probabilities over `classes`, which `votes` index and which may be more than the pool's."""
        if votes is not None and len(classes) > len(self.classes):
            votes = np.searchsorted(np.searchsorted(classes, self.classes), votes)
        proba = np.zeros((len(table), len(self), len(classes)))
        with one_blas_thread():
            self.fill_proba(proba, self.for_members(table), dict.fromkeys(range(len(self))), classes, votes)
        return proba


def _digests(table: Table) -> Ints:
    return np.array([hash(row.tobytes()) for row in table.numbers()])

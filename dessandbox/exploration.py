"""One call from a user's table, models and method to a scene."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.tables import from_table
from dessandbox.errors import UserError
from dessandbox.experiment import links
from dessandbox.experiment.comparison import score_table
from dessandbox.experiment.inputs import OWN_DATA_NAME
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.experiment.setup import DEFAULT_POOL, Setup
from dessandbox.experiment.spec import MethodChoice, Spec, spec_of, with_voting
from dessandbox.experiment.verdict import CANDIDATES, Verdict
from dessandbox.files import write_atomically
from dessandbox.launcher import Hosted, Server
from dessandbox.methods.registry import METHODS
from dessandbox.methods.words import count
from dessandbox.params import Param
from dessandbox.stage.live import Staging
from dessandbox.stage.page import notebook_frame, page
from dessandbox.stage.svg import svg

BESIDE = ("ensemble", "best", "random-forest", "oracle")


class Exploration(Scene):
    """A `Scene` with a method to open on. `explore` makes one.

    Attributes
    ----------
    spec : Spec
        The method and its parameters.
    """

    def __init__(self, setup: Setup, method: MethodChoice) -> None:
        self.spec = _selecting(method)
        super().__init__(setup)

    def __repr__(self) -> str:
        sizes = [len(y) for y in (self.parts.y_train, self.parts.y_val, self.parts.y_test)]
        rows = "{:,} training, {:,} validation and {:,} test rows".format(*sizes)
        return f"<Scene: {self.data.name}, {rows}; {count(len(self.pool), 'member')}; {self.spec}>"

    def _repr_html_(self) -> str:
        return notebook_frame(self, self._staging(self.spec, None))

    def _staging(self, spec: Spec, row: int | None) -> Staging:
        rows = Param("row", "Test row", 0, high=len(self.trial.test) - 1)
        return Staging(spec, Instance(self.opening_row() if row is None else rows.check(row)), self.plane.columns)

    def save(self, path: str | Path, methods: Iterable[MethodChoice] | None = None, *, row: int | None = None) -> Path:
        """Write the stage to one file. It holds the rows that it shows, so share it as you would the data.

        Parameters
        ----------
        path : str or path
            With ".html", a live page that needs no server. With ".svg", a still picture for slides.
        methods : list, optional
            As in `compare`, without yardsticks. By default, the scene's method. A picture takes only one.
        row : int, optional
            The test row to open on, by position. By default, one on which selection matters.

        Returns
        -------
        pathlib.Path
            The file.
        """
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm", ".svg"):
            raise UserError(f"A scene is saved as .html or .svg, and {path.name!r} is neither.")
        if not path.parent.is_dir():
            raise UserError(f"The folder {str(path.parent)!r} does not exist.")
        given = [methods] if isinstance(methods, str) else methods
        specs = [self.spec] if given is None else dict.fromkeys(map(_selecting, given))
        stagings, still = [self._staging(spec, row) for spec in specs], path.suffix.lower() == ".svg"
        if not stagings:
            raise UserError("Name at least one method to save.")
        if still and len(stagings) > 1:
            raise UserError("A picture shows one method. Save one for each, or all in one .html page.")
        write_atomically(path, (svg(self, stagings[0]) if still else page(self, stagings)).encode())
        return path

    def compare(
        self, methods: Iterable[MethodChoice] | None = None, *, measure: str = "accuracy", voting: str | None = None
    ) -> pd.DataFrame:
        """Score methods and yardsticks on the test rows.

        Parameters
        ----------
        methods : list, optional
            Ids with optional parameters, such as "knora-u:k=3", or registered classes or their instances.
            By default, the scene's method beside the whole pool, its best member, a forest and the oracle.
        measure : str, default="accuracy"
            A key of `MEASURES`, to get an interval for.
        voting : {"hard", "soft"}, optional
            For every method that does not state its own. AUC and log loss are fairer with "soft".

        Returns
        -------
        pandas.DataFrame
            Indexed by the ids as given, with a column for every measure. `accuracy`, `balanced_accuracy` and
            `measure` each come with the `_low` and `_high` end of a 95% interval. `mean_selected` counts members,
            and `fallback` is the share of rows on which nobody qualified.
        """
        if methods is None:
            methods = dict.fromkeys([str(self.spec), *BESIDE])
        given = [methods] if isinstance(methods, str) else list(methods)
        specs = {method if isinstance(method, str) else str(spec_of(method)): spec_of(method) for method in given}
        if not specs:
            raise UserError("Name at least one method to compare.")
        return score_table({name: self.outcome(with_voting(spec, voting)) for name, spec in specs.items()}, measure)

    def verdict(self, methods: Iterable[MethodChoice] | None = None, *, measure: str = "accuracy") -> Verdict:
        """Does selection help on this data and pool? Print the result for the answer in words.

        One method is chosen by cross-validation on the validation rows. On the test rows it then meets the best
        member, the plain vote, the best static weighting and a random forest, with paired bootstrap intervals.

        Parameters
        ----------
        methods : list, optional
            Those to choose from, as in `compare`. By default, the scene's method, gate, KNORA-U, KNORA-E,
            META-DES and OLA.
        measure : str, default="accuracy"
            A key of `MEASURES`.

        Returns
        -------
        Verdict
            Its `winner` predicts new rows in their raw columns.

        Examples
        --------
        >>> scene = explore("p2", pool="local-linear")
        >>> verdict = scene.verdict(["knora-e", "ola"])
        >>> verdict.helps, verdict.winner.predict(pd.DataFrame({"x1": [5.0], "x2": [0.5]})).tolist()
        (True, ['A'])
        """
        given = [str(self.spec), *CANDIDATES] if methods is None else [methods] if isinstance(methods, str) else methods
        return self.judged(tuple(map(spec_of, given)), measure)

    def serve(self, port: int | None = None, *, wait: bool | None = None) -> Server:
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
        settings = links.setup_settings(self.setup) | {"method": self.spec.id} | links.spec_settings(self.spec)
        return Server.start(Hosted(self, settings), port, wait)


def explore(
    data: str | Path | Dataset | Setup | pd.DataFrame | Any,
    labels: Any = None,
    *,
    pool: Any = DEFAULT_POOL,
    method: MethodChoice = links.OPENING_METHOD,
    groups: Any = None,
    size: int | None = None,
    drop_weak: bool | None = None,
    cross_fit: bool | None = None,
    off: str | Iterable[int] | None = None,
    seed: int = 0,
    val_share: float | None = None,
    test_share: float | None = None,
    max_rows: int | None = None,
    reading: Mapping[str, Any] | None = None,
) -> Exploration:
    """Split a data set, build or adopt a pool, and get a scene to compare methods on or to open in the app.

    Parameters
    ----------
    data : str, path, Dataset, DataFrame, array or Setup
        A catalog name, a generator such as "moons:noise=1", a file, or a table with text and gaps as they are.
        A `Setup` says everything but the method.
    labels : array or str, optional
        With a table: each row's class, or the name of the column that holds it.
    pool : str or models
        A recipe, a `Pool`, an ensemble, or a list or dict of models, which get the rows as you gave them.
        Unfitted models are trained on the training part. With fitted ones, give only rows that they have
        not seen: these are divided into validation and test rows.
    method : str or Method
        The method to open on: an id with optional parameters, such as "knora-u:k=3", or a registered class.
    groups : array or str, optional
        With a table: each row's group, or the name of its column. A group stays on one side of every split.
    size, drop_weak, cross_fit, off, seed, val_share, test_share, max_rows, reading
        As in `Setup`.

    Examples
    --------
    >>> scene = explore("iris", pool="bagged-stumps", method="knora-u")
    >>> list(scene.compare(["knora-u", "best"]).index)
    ['knora-u', 'best']
    """
    if isinstance(data, Setup):
        return Exploration(data, method)
    if not isinstance(data, str | Path | Dataset):
        if labels is None:
            raise DataError("A table needs its labels: explore(frame, labels), or the name of their column.")
        data = from_table(data, labels, groups, OWN_DATA_NAME)
    elif labels is not None or groups is not None:
        raise UserError('labels and groups go with a table. For a file, give reading={"target": ..., "group": ...}.')
    split: dict[str, Any] = {"seed": seed, "val_share": val_share, "test_share": test_share, "max_rows": max_rows}
    members: dict[str, Any] = {"size": size, "drop_weak": drop_weak, "cross_fit": cross_fit, "off": off}
    return Exploration(Setup(data, pool, reading=reading, **members, **split), method)


def _selecting(method: MethodChoice) -> Spec:
    spec = spec_of(method)
    if spec.id not in METHODS:
        raise UserError(f"{spec.id} is a yardstick and selects nobody. It can be compared, but not explored.")
    return spec

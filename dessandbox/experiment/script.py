"""Pieces of the script that "Get the code" gives. Values go in by `repr`, so a user's text stays a string."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from dessandbox.data.dataset import Dataset
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.inputs import OwnModels
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import Spec
from dessandbox.methods.measures import MEASURES
from dessandbox.plugins import plugin_files


def whole(pieces: list[str]) -> str:
    plugins = [call("ds.load_plugin", repr(path)) for path in plugin_files()]
    return "\n\n".join(["import dessandbox as ds", *plugins, *dict.fromkeys(pieces)]) + "\n"


def call(function: str, /, *args: str, **values: Any) -> str:
    """`args` are code, and `values` are data."""
    return f"{function}({', '.join([*args, *(f'{name}={value!r}' for name, value in values.items())])})"


def of_setup(setup: Setup) -> str:
    """The host's own data and models are taken from the `scene` that her script or notebook has."""
    arguments = setup.arguments()
    own = [name for name, value in arguments.items() if isinstance(value, Dataset | OwnModels)]
    stated = {name: value for name, value in arguments.items() if name not in own}
    line = "setup = " + call("ds.Setup", *(f"{name}=scene.setup.{name}" for name in own), **stated)
    return f"# scene is what ds.explore gave you.\n{line}" if own else line


def of_trial(setup: Setup) -> str:
    return f"{of_setup(setup)}\ntrial = setup.trial()\nparts, pool = trial.parts, trial.pool"


def explanation(scene: CachedScene, spec: Spec, instance: Instance) -> str:
    row = scene.raw_row(instance)
    edits = [f"instance[{_literal(c)}] = {_literal(row[c].iloc[0])}" for c in scene.changed_columns(instance)]
    lines = [
        f"outcome = trial.run({str(spec.full())!r})",
        'print(f"Test accuracy: {outcome.accuracy:.1%}")',
        "",
        f"instance = parts.raw_test.iloc[[{instance.row}]]",
        *edits,
        "why = outcome.method.explain(trial.outputs(instance))",
        'print("Prediction:", why.label)',
        'print("Selected:", [name for name, weight in zip(pool.names, why.weights) if weight > 0])',
        "print(why.evidence.summary)",
    ]
    return "\n".join(["import pandas as pd", *lines] if any("= pd." in edit for edit in edits) else lines)


def comparison(methods: Iterable[str], on_validation: bool = False) -> str:
    scored = "trial.on_validation()" if on_validation else "trial"
    return f"for method in {list(methods)!r}:\n    print(method, {scored}.run(method).scores)"


def keeping(methods: Iterable[str], **settings: Any) -> str:
    stated = {name: value for name, value in settings.items() if value}
    return (
        f"verdict = {call('ds.explore(setup).verdict', repr(list(methods)), **stated)}\n"
        "print(verdict)\n"
        "model = verdict.winner  # joblib.dump(model, 'model.joblib') keeps it\n"
        "print(model.spec, model.predict(parts.raw_test.head()))  # any rows with the data's own columns"
    )


def sweep(specs: Iterable[Spec], on_test: bool, measure: str) -> str:
    form = ".1%" if MEASURES[measure].share else ".3f"
    score = f"trial.{'run' if on_test else 'cross_validated'}(method).score({measure!r})"
    return f"for method in {[str(spec.short()) for spec in specs]!r}:\n    print(method, format({score}, {form!r}))"


def _literal(value: Any) -> str:
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return f"pd.{type(value).__name__}({str(value)!r})"
    if pd.isna(value):
        return 'float("nan")'
    return repr(value.item() if hasattr(value, "item") else value)

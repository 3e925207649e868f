"""Pieces of the script that "Get the code" gives. Values go in by `repr`, so a user's text stays a string."""

from typing import TYPE_CHECKING, Any

from dessandbox.experiment.spec import Spec
from dessandbox.ui.scene import Instance

if TYPE_CHECKING:
    from dessandbox.ui.current import Source


def whole(pieces: list[str]) -> str:
    return "\n\n".join(["import dessandbox as ds", *dict.fromkeys(pieces)]) + "\n"


def call(function: str, *args: str, **values: Any) -> str:
    """`args` are code, and `values` are data."""
    return f"{function}({', '.join([*args, *(f'{name}={value!r}' for name, value in values.items())])})"


def data(source: "Source", val_share: float) -> str:
    if source.upload:
        lines = ["data = " + call("ds.read_dataset", repr(source.upload.name), **source.upload.options)]
    else:
        lines = ["data = " + call("ds.load_dataset", repr(source.name), **dict(source.settings))]
    if source.max_rows:
        lines.append("data = " + call("ds.subsample", "data", rows=source.max_rows, seed=source.seed))
    return "\n".join([*lines, "parts = " + call("ds.split", "data", seed=source.seed, val_share=val_share)])


def pool(recipe: Spec, size: int, seed: int, drop_weak: bool) -> str:
    rows = repr(recipe.id), "parts.X_train", "parts.y_train"
    built = "pool = " + call("ds.build_pool", *rows, size=size, random_state=seed, **recipe.params)
    return built + "\npool = pool.drop_weak(parts.X_val, parts.y_val)" * drop_weak


def explanation(spec: Spec, seed: int, instance: Instance) -> str:
    lines = [
        "method = " + call("ds.make_method", repr(spec.id), "pool", random_state=seed, **spec.params),
        "method.fit(parts.X_val, parts.y_val)",
        'print(f"Test accuracy: {method.score(parts.X_test, parts.y_test):.1%}")',
        "",
        f"instance = parts.X_test.iloc[[{instance.row}]].copy()",
        *(f"instance.iloc[0, {feature}] = {value!r}" for feature, value in instance.edits),
        "why = method.explain(instance, 0)",
        'print("Prediction:", why.label)',
        'print("Selected:", [name for name, weight in zip(pool.names, why.weights) if weight > 0])',
        "print(why.evidence.summary)",
    ]
    return "\n".join(lines)


def comparison(specs: list[Spec], seed: int, on_validation: bool) -> str:
    return (
        f"trial = ds.Trial.of(parts, pool, seed={seed}){'.on_validation()' * on_validation}\n"
        f"for method in {[str(spec) for spec in specs]!r}:\n"
        "    print(method, trial.run(method).scores)"
    )

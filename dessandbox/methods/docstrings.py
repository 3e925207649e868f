"""A method's `help()`, put together from its own docstring, its `Param`s and its registration."""

import inspect
import re
import textwrap
from dataclasses import fields

from dessandbox.methods.base import Method
from dessandbox.params import Param

EXAMPLE = """\
>>> import dessandbox as ds
>>> parts = ds.split(ds.load_dataset("moons", rows=200))
>>> pool = ds.build_pool("local-linear", parts.X_train, parts.y_train, size=10)
>>> method = {name}(pool).fit(parts.X_val, parts.y_val)
>>> method.predict(parts.X_test).shape
(40,)
>>> method.select(parts.X_test).weights.shape  # who votes on each instance
(40, 10)
>>> why = method.explain(parts.X_test, 0).evidence.summary"""

_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def written(cls: type) -> dict[str, str]:
    """The sections of the docstring in a class's source. The text before the first has the heading ""."""
    doc = vars(cls).get("_written_doc", cls.__doc__) or ""
    if doc.startswith(f"{cls.__name__}("):  # where there is no docstring, dataclasses put the signature
        doc = ""
    pieces = ["", *_HEADING.split(inspect.cleandoc(doc))]
    return {heading: text.strip() for heading, text in zip(pieces[::2], pieces[1::2], strict=True)}


def document(cls: type[Method], title: str, description: str, reference: str) -> None:
    """Complete the docstring in scikit-learn's style. Sections that the author wrote are kept."""
    own = written(cls)
    cls._written_doc = vars(cls).get("_written_doc", cls.__doc__)
    described = cls.described_params()
    added = [f.name for f in fields(cls) if f.name not in {f.name for f in fields(Method)}]
    bases = [written(base) for base in reversed(cls.__mro__) if issubclass(base, Method)]
    inherited = "\n".join(base["Parameters"] for base in bases if "Parameters" in base)
    inherited = _with_defaults_of(cls, inherited)
    added = [name for name in added if name in described or f"\n{name} : " not in inherited]
    parameters = [_entry(described[name]) if name in described else name for name in added]
    attributes = [base.get("Attributes") for base in bases]
    name = f"ds.{cls.__name__}" if cls.__module__.startswith("dessandbox.") else cls.__name__
    sections = {
        "Parameters": "\n".join([inherited, *parameters]),
        "Attributes": "",
        "References": textwrap.fill(reference, 100),
        "Examples": EXAMPLE.format(name=name),
    }
    introduction = own.pop("") or textwrap.fill(description, 100)
    sections |= own | {"Attributes": "\n".join(filter(None, attributes))}
    blocks = [f"{heading}\n{'-' * len(heading)}\n{text}" for heading, text in sections.items() if text]
    cls.__doc__ = "\n\n".join(filter(None, [title, introduction, *blocks])) + "\n"


def _with_defaults_of(cls: type[Method], parameters: str) -> str:
    """A method may change an inherited parameter's default, as the gate does for `voting`."""
    inherited = {field.name: field.default for field in fields(Method)}
    for field in fields(cls):
        if field.name in inherited and field.default != inherited[field.name]:
            entry = re.search(rf"^{field.name} : .*default=(.*)$", parameters, re.MULTILINE)
            if entry:
                parameters = parameters[: entry.start(1)] + repr(field.default) + parameters[entry.end(1) :]
    return parameters


def _entry(param: Param) -> str:
    if param.choices:
        kind = "{" + ", ".join(map(repr, param.choices)) + "}"
    else:
        kind = f"{param.kind.__name__} or None" if param.auto else param.kind.__name__
    about = param.help or f"{param.label}."
    if param.numeric:
        about += f" Takes {param.expected.replace('or auto', 'or None for auto')}."
    return f"{param.name} : {kind}, default={param.default!r}\n{textwrap.indent(textwrap.fill(about, 100), '    ')}"

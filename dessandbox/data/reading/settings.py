"""What a user says about how to read a file."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal

from dessandbox.data.dataset import DataError
from dessandbox.data.reading.sheet import FormatOptions


@dataclass(frozen=True)
class Reading:
    """The arguments of `read_dataset`, as one value for setups, links and commands.

    A setting that is None is inferred from the file. `group=False` splits by row even if an identifier repeats, and
    `parts=False` splits at random even if a column names the parts. A column that is given a type in `types` is kept
    even if it would be left out. The columns in `predictions` are saved predictions, and not features. Each is a
    name, or in full MEMBER=COLUMN:CLASS. `picture` is HEIGHTxWIDTH, or in full HEIGHTxWIDTH:FIRST_COLUMN.
    """

    target: str | None = None
    group: str | Literal[False] | None = None
    types: tuple[tuple[str, str], ...] = ()
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    parts: str | Literal[False] | None = None
    predictions: tuple[str, ...] = ()
    picture: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Reading":
        """From arguments by name, in which `types` is a mapping."""
        known = [field.name for field in fields(cls)]
        if isinstance(shape := options.get("picture"), list | tuple):
            options = {**options, "picture": "x".join(map(str, shape))}
        for name, value in options.items():
            if name not in known:
                raise DataError(f"There is no reading setting named {name[:40]!r}. Choose from {', '.join(known)}.")
            kind: Any = {"header": bool, "types": Mapping, "predictions": list | tuple}.get(name, str)
            if (
                value is not None
                and not isinstance(value, kind)
                and not (name in ("group", "parts") and value is False)
            ):
                raise DataError(f"The reading setting {name} cannot be {str(value)[:40]!r}.")
        types = sorted((str(column), str(kind)) for column, kind in (options.get("types") or {}).items())
        predictions = tuple(dict.fromkeys(map(str, options.get("predictions") or ())))
        return replace(cls(**options), types=tuple(types), predictions=predictions)

    @classmethod
    def from_json(cls, text: str) -> "Reading":
        try:
            options = dict(json.loads(text))
        except (ValueError, TypeError, RecursionError):
            raise DataError("reading must be a JSON object of reading settings.") from None
        return cls.of(options)

    @classmethod
    def from_flags(cls, flags: Iterable[str]) -> "Reading":
        """The inverse of `to_flags`."""
        options: dict[str, Any] = {}
        for flag in flags:
            name, _, value = flag.removeprefix("--").partition("=")
            if name == "type":
                column, _, kind = value.rpartition("=")
                options.setdefault("types", {})[column] = kind
            elif name == "header":
                options[name] = value == "yes"
            elif name == "predictions":
                options[name] = value.split(",")
            elif name.startswith("no-"):
                options[name.removeprefix("no-")] = False
            else:
                options[name] = value
        return cls.of(options)

    @property
    def options(self) -> dict[str, Any]:
        """The settings that are given, as arguments of `read_dataset`."""
        every = asdict(self) | {"types": dict(self.types) or None, "predictions": list(self.predictions) or None}
        return {name: value for name, value in every.items() if value is not None}

    @property
    def format_options(self) -> FormatOptions:
        return FormatOptions(**{field.name: getattr(self, field.name) for field in fields(FormatOptions)})

    def but(self, **options: Any) -> "Reading":
        """A copy with these settings replaced."""
        return Reading.of(self.options | options)

    def with_predictions(self, columns: Iterable[Hashable]) -> "Reading":
        """A copy in which these columns are predictions too."""
        return self.but(predictions=[*self.predictions, *columns])

    def to_json(self) -> str:
        return json.dumps(self.options, sort_keys=True, separators=(",", ":"))

    def to_flags(self) -> tuple[str, ...]:
        """The settings as command-line options."""
        words = [f"--type={column}={kind}" for column, kind in self.types]
        for name, value in sorted(self.options.items()):
            if name == "header":
                words.append(f"--header={'yes' if value else 'no'}")
            elif name == "predictions":
                words.append(f"--predictions={','.join(value)}")
            elif value is False:
                words.append(f"--no-{name}")
            elif name != "types":
                words.append(f"--{name}={value}")
        return tuple(words)

"""Blocks as data for `web/hosts/blocks.js`. Edits are resolved here, so the browser needs none of their rules."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from dessandbox.errors import UserError
from dessandbox.params import as_text
from dessandbox.screens import edits
from dessandbox.screens.blocks import (
    Block,
    Button,
    Chart,
    Control,
    DataTable,
    Edit,
    Group,
    Homework,
    Html,
    Picture,
    Text,
    change,
)
from dessandbox.screens.link import Link, Settings
from dessandbox.screens.stage.packing import Content

Offered = Mapping[str, set[str]]  # values by setting

MAX_ROWS = 200


def offered_by(links: Iterable[tuple[str, Settings]]) -> Offered:
    """The values that these links have for each setting."""
    offered: dict[str, set[str]] = {}
    for _, settings in links:
        for name, text in settings.items():
            offered.setdefault(name, set()).add(text)
    return offered


@dataclass
class Serializer:
    """`pictures` are the views by name."""

    link: Link
    offered: Offered
    pictures: Mapping[str, Content]
    has_charts: bool = False

    def blocks(self, blocks: Iterable[Block]) -> list[Content]:
        """Serialize the blocks, leaving out those that need the app."""
        return [found for block in blocks if (found := self._block(block))]

    def _block(self, block: Block) -> Content | None:
        match block:
            case Html():
                return {"type": "html", "html": block.html}
            case Text() if block.kind != "formula":
                return {"type": "text", "kind": block.kind, "text": block.text}
            case Control():
                return self._control(block)
            case Button() if target := self._target(block.edit):
                look = {"label": block.label, "kind": block.kind, "key": block.key, "disabled": block.disabled}
                return {"type": "button"} | look | target
            case Homework():
                return {"type": "homework"} | asdict(block)
            case Chart():
                self.has_charts = True
                about = {"type": "chart", "name": block.name, "alt": block.alt, "main": block.main}
                return about | {"figure": block.make().to_json(), "targets": list(map(self._target, block.edits))}
            case DataTable():
                rows = block.make().head(MAX_ROWS)
                cells = rows.to_html(index=False, border=0, na_rep="–", float_format="{:.3f}".format)
                return {"type": "html", "html": f'<div class="sheet results">{cells}</div>'}
            case Picture():
                return {"type": "picture", "view": self.pictures[block.name]}
            case Group():
                inner = self.blocks(block.blocks)
                if inner or block.kind == "stack":  # an empty column still takes its room
                    layout = {"kind": block.kind, "label": block.label, "key": block.key, "weights": block.weights}
                    return {"type": "group", "blocks": inner} | layout
        return None

    def _control(self, control: Control) -> Content | None:
        param, now = control.param, None if control.value is None else as_text(control.value)
        about: Content = {"type": "control", "kind": control.kind, "name": param.name, "label": param.label}
        about |= {"value": now, "labelled": control.labelled, "placeholder": control.placeholder}
        if param.name.startswith("answer:"):
            return about | {"options": [{"value": text, "label": text} for text in control.options]}
        values = {*self.offered.get(param.name, ()), as_text(param.default), *([] if now is None else [now])}
        if control.kind == "several" or (len(values) < 2 and param.name not in ("data", "pool")):
            return None
        labels = dict(control.options) if control.kind in ("menu", "buttons") else _labels(control, values)
        options = []
        for value in (value for value in labels if value in values):
            edit = {**control.edit, "value": value} if control.edit else change(**{param.name: value})
            if target := self._target(edit):
                options.append({"value": value, "label": labels[value]} | target)
        return about | {"options": options}

    def _target(self, edit: Edit) -> Content | None:
        """The page and the settings that an edit leads to. None unsets one."""
        if edit["do"] == "open":
            return _opening(edit)
        link, before = self.link, self.link.settings
        try:
            after = edits.apply(Link(link.page, dict(before), link.supplied), edit)
            # The visitor may have settings that this screen lacks, such as a row that she pinned on another page.
            replaced = edits.replaced_by(Link(link.page, dict(before), link.supplied), edit)
        except UserError:
            return None
        differing = {name for name in (*before, *after) if before.get(name) != after.get(name)}
        changes = {name: after.get(name) for name in sorted(replaced | differing)}
        return {"page": edit.get("page") or link.page, "changes": changes}


def _opening(edit: Edit) -> Content:
    settings = {name: as_text(value) for name, value in edit["settings"].items()}
    target = {"page": edit["page"], "anew": True, "changes": settings}
    if "once_noted" in edit:
        note, instead = edit["once_noted"]
        target["onceNoted"] = {"note": note, "target": _opening(instead)}
    return target


def _labels(control: Control, values: set[str]) -> dict[str, str]:
    if control.kind == "toggle":
        return {"false": "Off", "true": "On"}
    ordered = sorted(values, key=lambda text: float(text) if control.param.numeric and text != "auto" else -1)
    return {text: text for text in ordered}

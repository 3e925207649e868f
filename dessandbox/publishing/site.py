"""A folder for a static host."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from plotly.offline import get_plotlyjs

from dessandbox import web
from dessandbox.errors import UserError
from dessandbox.files import write_atomically
from dessandbox.lessons import index
from dessandbox.lessons.files import Library, find_lesson, load_lessons, read_lesson
from dessandbox.plugins import Additions
from dessandbox.publishing import course
from dessandbox.publishing.archives import name_of
from dessandbox.publishing.bundle import Bundle, Packed
from dessandbox.publishing.lesson_bundles import bundle_of_lesson, needs_building
from dessandbox.publishing.page import document, start_call
from dessandbox.publishing.scene_bundles import bundle_of
from dessandbox.publishing.serializing import offered_by
from dessandbox.screens import scenes
from dessandbox.screens.explore import OPEN_START, START
from dessandbox.screens.link import Link
from dessandbox.screens.pages import PAGES, screen
from dessandbox.screens.settings import UPLOAD
from dessandbox.screens.stage.packing import Content
from dessandbox.work import as_finished, report

MANIFEST = ".dessandbox-site.json"  # the files that publishing wrote
FRAMES = "frames"
WORKING = "Working out the screens"  # the progress of the whole, among the reports of its parts
# The script asks only for the site's own files, but a host may redirect those to another address.
POLICY = "default-src 'self'; script-src *; connect-src *"
IF_STUCK = (
    "If this stays, reload the page. If it stays then, this host or frame does not let the site's script run: "
    "open the site in its own tab, or put it on a web host such as GitHub Pages and link to it."
)
ICON = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="#6a4bd1"/></svg>'


def publish(out: Path, lessons: Sequence[str] = (), say: Callable[[str], None] = print, n_jobs: int = -1) -> int:
    """Write the site, and give its size in bytes.

    Parameters
    ----------
    out : path
        The folder. Of the files in it, only those that an earlier call wrote are replaced or removed.
    lessons : list of str
        Ids or files. With any, the site holds only those lessons. By default it is the whole course.
    say : callable
        Is told which of the lessons' own data files become public, and which goals need the app.
    """
    library = Library(dict(map(find_lesson, lessons))) if lessons else load_lessons()
    if len(library.lessons) < len(set(lessons)):
        raise UserError("Two of these lessons have the same id. Rename one of the files.")
    if library.unreadable:
        raise UserError("\n".join(error for errors in library.unreadable.values() for error in errors))
    written = _written(out)
    pages = [f"{page}/index.html" for page in PAGES]
    fixed_names = ["index.html", "site.js", "site.json", "plotly.js", "icon.svg", *pages]
    _check_free(out, fixed_names, written)  # before the long work
    for lesson in library.lessons.values():
        steps = (settings for step in lesson.steps for settings in (step.start, step.end))
        for name in sorted({settings["file"] for settings in steps if settings.get("data") == UPLOAD}):
            say(f"{lesson.path.name} uses {name}. Its rows become public: anyone who can open the site can read them.")
        if numbers := [str(at) for at, step in enumerate(lesson.steps, start=1) if needs_building(step)]:
            say(f"{lesson.path.name} has goals that need the app, and earn no mark on a site: {', '.join(numbers)}.")
    files = _files(_bundle(library, whole=not lessons, n_jobs=n_jobs))
    _check_free(out, list(files), written)
    # The list comes first, so that a run which is stopped leaves no file that the next would take for the user's.
    _write(out, {MANIFEST: json.dumps(sorted({*written, *files})).encode()} | files)
    for name in written - files.keys():
        (out / name).unlink(missing_ok=True)
    _write(out, {MANIFEST: json.dumps(sorted(files)).encode()})
    return sum(map(len, files.values()))


def _bundle(library: Library, whole: bool, n_jobs: int) -> Packed:
    setups = [(data, pool) for data in course.DATA for pool in course.pools_of(data)] if whole else []
    groups = [list(course.links_of_scene(data, pool)) for data, pool in setups]
    groups += [list(course.links_without_scene())] if whole else []
    offered = offered_by(link for group in groups for link in group)
    tasks = [partial(bundle_of, group, offered) for group in groups]
    tasks += [partial(_bundle_of_lesson, id, lesson.path) for id, lesson in library.lessons.items()]
    done: dict[int, Packed] = {}
    report(WORKING, 0, len(tasks))
    quicker = range(1, len(groups))  # the first scene and the lessons take longest, so they start first
    order = sorted(enumerate(tasks), key=lambda numbered: numbered[0] in quicker)
    for at, part in as_finished(partial(_run, Additions.here()), order, n_jobs):
        done[at] = part
        report(WORKING, len(done), len(tasks))
    listing = Bundle()
    listing.add(screen(Link("lessons", {}), fill=partial(index.fill, library=library)))
    parts = [done[at] for at in range(len(tasks))]
    return Packed.joined([*parts[: len(groups)], listing.packed(), *parts[len(groups) :]])


def _bundle_of_lesson(id: str, path: Path) -> Bundle:
    return bundle_of_lesson(id, read_lesson(path))  # reading it opens its data files in this process


def _run(additions: Additions, task: tuple[int, Callable[[], Bundle]]) -> tuple[int, Packed]:
    additions.install()
    packed = task[1]().packed()
    scenes.forget_all()  # no other part uses them, and each worker would otherwise fill caches of its own
    return task[0], packed


def _files(packed: Packed) -> dict[str, bytes]:
    """The site's files by name, each after those that it names, so that a visitor never gets one too early.

    The pages and `site.js` say nothing of the content, so a cache may keep them. `site.json` names the current script,
    which holds the index.
    """
    outside_lessons = {entry["page"] for entry in packed.index if not entry["read"]["lesson"]}
    menu: list[Content] = [
        {"label": page.title, "section": page.section, "page": id, "changes": {}}
        for id, page in PAGES.items()
        if page.in_menu and id in outside_lessons
    ]
    if any(entry["read"]["lesson"] == START for entry in packed.index):
        menu.insert(0, {"label": "Start", "page": OPEN_START["page"], "changes": {"lesson": START}, "anew": True})
    script = _script("hosts/site.js", f"window.startSite = (base) => {start_call(packed, menu, 'base')}")
    script_name = f"site-{name_of(script)}.js"
    files = {f"{FRAMES}/{name}.bin": content for name, content in packed.files.items()}
    files |= {"plotly.js": get_plotlyjs().encode()} if packed.has_charts else {}
    files["icon.svg"] = ICON
    files[script_name] = script
    files["site.json"] = json.dumps({"script": script_name}).encode()
    files["site.js"] = _script("hosts/loader.js", "entry.start()")
    for folder in (*(f"{page}/" for page in {entry["page"] for entry in packed.index}), ""):
        up = "../" if folder else ""
        loader = f'<script src="{up}site.js"></script>'
        files[f"{folder}index.html"] = document("DES Sandbox", loader, POLICY, f"{up}icon.svg", IF_STUCK).encode()
    return files


def _script(entry: str, last_line: str) -> bytes:
    """A classic script. Unlike a module, it also runs from a disk or from another host, and can then say what to do."""
    return f'"use strict";\n{{\n{web.script(entry)}{last_line};\n}}\n'.encode()


def _written(out: Path) -> set[str]:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder.")
    try:
        names = json.loads((out / MANIFEST).read_bytes()) if (out / MANIFEST).exists() else []
        return {name for name in names if (out / name).resolve().is_relative_to(out.resolve())}
    except (ValueError, TypeError):
        raise UserError(f"{out / MANIFEST} is damaged. Publish into an empty folder.") from None


def _check_free(out: Path, names: Sequence[str], written: set[str]) -> None:
    if taken := [name for name in names if name not in written and (out / name).exists()]:
        raise UserError(f"{out / taken[0]} was not written by this command, and would be replaced. Use another folder.")


def _write(out: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out / name, content)

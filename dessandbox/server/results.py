"""Which benchmark results a visitor may see, besides those that everybody may."""

import time

from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile
from dessandbox.experiment.spec import brief_name
from dessandbox.screens.results import OfferedResults
from dessandbox.server import job_index
from dessandbox.server.job_index import JobEntry
from dessandbox.server.upload_store import STORE
from dessandbox.studies.loading import parse_results
from dessandbox.studies.results import Results

UPLOADED = "uploaded"
FILES = {".json": "study.json", ".jsonl": "runs.jsonl"}


class VisitorResults(OfferedResults):
    """A visitor's own runs, a shared one that the link names, and results that she has uploaded."""

    def __init__(self, owner: str, is_host: bool) -> None:
        super().__init__(is_host)
        self.owner = owner

    def may_see(self, job: str) -> bool:
        if entry := job_index.find(job):
            return entry.shared or entry.owner == self.owner
        return self.is_host and job in job_index.ownerless()

    def names(self, linked: str) -> dict[str, str]:
        names = super().names(linked)
        if self.is_host:
            names |= {id: f"Earlier run {id[:6]}" for id in job_index.ownerless()}
        for number, entry in enumerate(job_index.owned_by(self.owner), start=1):
            names[entry.id] = f"Your run {number}: {_about(entry)}"
        if linked not in names and job_index.is_id(linked):
            shared = job_index.find(linked)
            names[linked] = f"Shared run: {_about(shared)}" if shared and shared.shared else "Not available"
        if set(FILES.values()) <= STORE.files(self.owner).keys():
            names[UPLOADED] = "Your uploaded results"
        return names

    def load(self, id: str) -> Results | None:
        if id == UPLOADED:
            return parse([STORE.get(self.owner, name) for name in FILES.values()])
        if not job_index.is_id(id):
            return super().load(id)
        if not self.may_see(id):
            raise UserError("There is no such run for this browser. Its owner has not shared it, or has deleted it.")
        return self.read(job_index.folder_of(id))


def parse(files: list[DataFile | None]) -> Results:
    header, records = files
    if header is None or records is None:
        raise UserError("The server no longer has these results. Upload them again.")
    return parse_results(header.content, records.content)


def _about(entry: JobEntry) -> str:
    first, *others = map(brief_name, entry.study.datasets)
    data = f"{first} and {len(others)} more" if others else first
    return f"{data}, {time.strftime('%d %b', time.localtime(entry.started))}"

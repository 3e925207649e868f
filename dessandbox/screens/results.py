"""The benchmark results that every visitor may see: the shipped ones, and the folders that the host offers."""

import os
from pathlib import Path

from dessandbox.studies.loading import load_results
from dessandbox.studies.presets import SHIPPED
from dessandbox.studies.results import Results

SHIPPED_NAMES = {
    "pcc-des": "The PCC-DES study, repeated",
    "pcc-des-authors": "PCC-DES with its authors' settings",
    "pcc-des-sizes": "PCC-DES by pool size",
    "distant-diversity": "The distant-diversity study, repeated",
    "gate-held-out": "The gate, on data sets held out",
    "gate-development": "The gate, on its development sets",
}


class OfferedResults:
    """The results to list. A visitor who `is_host` also sees those in the folder that the app was started from."""

    def __init__(self, is_host: bool = False) -> None:
        offered = os.environ.get("DESSANDBOX_RESULTS")
        self.is_host, self.root = is_host, Path(offered) if offered else Path() if is_host else None

    def names(self, linked: str) -> dict[str, str]:
        """By id. `linked` is the id that the link names."""
        if (root := self.root) is None:
            return dict(SHIPPED_NAMES)
        headers = [*root.glob("*/study.json"), *root.glob("results/*/study.json")]
        folders = sorted(path.parent.relative_to(root).as_posix() for path in headers)
        return SHIPPED_NAMES | {f"folder:{name}": f"Folder {name}" for name in folders}

    def load(self, id: str) -> Results | None:
        """The results with an id from `names`. None for a benchmark that is only just starting."""
        return self.read(SHIPPED / id if self.root is None or id in SHIPPED_NAMES else self.root / id.partition(":")[2])

    def read(self, folder: Path) -> Results | None:
        if not (folder / "study.json").is_file():
            return None
        found = load_results(folder)
        if not self.is_host:  # the command names the plug-ins' files, and visitors must not see the server's paths
            found.plugins = {name: one._replace(file=Path(one.file).name) for name, one in found.plugins.items()}
        return found

"""The papers' studies."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dessandbox.params import as_text
from dessandbox.studies.study import Study

SHIPPED = Path(__file__).parents[1] / "results"  # a folder of results for each preset
PAPER_WEIGHTS = (1, 0.9, 0.7, 0.5, 0.3, 0.1, 0)
_PCC_DES = Study(
    datasets=(
        *("adult", "basehock", "breast_cancer_wisconsin", "colon", "credit_approval", "german_numer"),
        *("heart_statlog", "hepatitis", "horse_colic", "ionosphere", "kr_vs_kp", "madelon", "pcmac"),
        *("promoters", "relathe", "sonar", "spambase", "vote"),
    ),
    methods=(
        *("pcc-des", "br-des", "lp-des", "pm-des", "chade", "best", "ensemble"),
        *("pcc-des:tie=smallest", "pcc-des:inference=refined", "random-forest"),
    ),
    pools=("first-generation", "second-generation"),
    protocol="cv",
    test="paired",
)
PRESETS = {
    "pcc-des": _PCC_DES,
    "pcc-des-sizes": replace(_PCC_DES, methods=_PCC_DES.methods[:7], sizes=(100, 200, 300, 400, 500)),
    "distant-diversity": Study(
        datasets=(
            *("a1a", "australian", "breast_cancer_wisconsin", "pima_diabetes", "german_numer"),
            *("ionosphere", "liver_disorders", "sonar", "splice", "w1a"),
        ),
        methods=(
            *(f"{id}:w={w}" for id in ("uwddiv", "wddiv") for w in PAPER_WEIGHTS),
            *("div-lacc", "ldiv-lacc", "div-acc"),
            *(f"{id}:k=13:metric=ptm" for id in ("knn", "knora-e", "knora-u")),
            *("best", "best-n", "single-svm", "best-ensemble"),
            *("uwddiv:start=random", "wddiv:start=random", "ensemble", "random-forest"),
        ),
        pools=("subspace-svms",),
    ),
}


def command(study: Study, plugins: Sequence[str] = ()) -> str:
    """The shortest command line that asks for a study."""
    options = [_options(study, Study((), (), (), protocol=""))]
    options += [["--preset", name, *_options(study, preset.checked())] for name, preset in PRESETS.items()]
    rest = [*study.reading, *(f"--plugin={file}" for file in plugins), "--out", "DIR"]
    return min((shlex.join(["dessandbox", "benchmark", *words, *rest]) for words in options), key=len)


def _options(study: Study, base: Study) -> list[str]:
    words = []
    for name, value in vars(study).items():
        if value != getattr(base, name) and name not in ("reading", "recipe_sizes"):
            flag = {"pools": "pool", "sizes": "size"}.get(name, name).replace("_", "-")
            text = ",".join(map(str, value)) if isinstance(value, tuple) else as_text(value)
            words += [f"--{flag}", text or "auto"]
    return words

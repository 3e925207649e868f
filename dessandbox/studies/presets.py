"""The papers' studies."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dessandbox.methods.registry import COST, METHODS
from dessandbox.params import as_text
from dessandbox.studies.study import Study

SHIPPED = Path(__file__).parents[1] / "results"  # folders named after their presets
PAPER_WEIGHTS = (1, 0.9, 0.7, 0.5, 0.3, 0.1, 0)
PAPER_KS = (1, 7, 13, 19, 25)
PCC_DES_METHODS = ("pcc-des", "br-des", "lp-des", "pm-des", "chade", "best", "ensemble")
AUTHORS_METHODS = (
    "pcc-des:always_right=left-out:intercept=penalised:tie=last",
    *(f"{id}:intercept=penalised" for id in PCC_DES_METHODS[1:5]),
    *PCC_DES_METHODS[5:],
)


def distant(k: int, w: float) -> str:
    """Unweighted distant diversity, as the preset names it."""
    return f"uwddiv:w={w}" if k == 13 else f"uwddiv:k={k}:w={w}"


_PCC_DES = Study(
    datasets=(
        *("adult", "basehock", "breast_cancer_wisconsin", "colon", "credit_approval", "german_numer"),
        *("heart_statlog", "hepatitis", "horse_colic", "ionosphere", "kr_vs_kp", "madelon", "pcmac"),
        *("promoters", "relathe", "sonar", "spambase", "vote"),
    ),
    methods=(*PCC_DES_METHODS, "pcc-des:tie=smallest", "pcc-des:inference=refined", "random-forest"),
    pools=("first-generation", "second-generation"),
    protocol="cv",
    test="paired",
)
_GATE = Study(
    datasets=(
        *("australian", "breast_cancer_wisconsin", "glass", "heart_statlog", "ionosphere", "kr_vs_kp"),
        *("liver_disorders", "p2", "segment", "splice"),
    ),
    methods=(
        *("gate", "greedy", "stacking", "random-forest", "gate:locality=0", "ensemble:voting=soft"),
        *sorted({id for id, info in METHODS.items() if info.built_in and info.family != COST} - {"gate", "greedy"}),
    ),
    pools=("strong", "local-linear", "bagged-perceptrons", "bagged-trees", "mixed"),
    repeats=5,
    max_rows=1000,
)
PRESETS = {
    "pcc-des": _PCC_DES,
    "pcc-des-authors": replace(
        _PCC_DES,
        methods=(*AUTHORS_METHODS, "pcc-des:intercept=penalised:tie=last", "pcc-des", "br-des", "random-forest"),
        pools=tuple(f"{pool}:settings=authors" for pool in _PCC_DES.pools),
    ),
    "pcc-des-sizes": replace(_PCC_DES, methods=PCC_DES_METHODS, sizes=(100, 200, 300, 400, 500)),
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
            *(distant(k, w) for k in PAPER_KS if k != 13 for w in PAPER_WEIGHTS),
        ),
        pools=("subspace-svms",),
    ),
    "gate-development": _GATE,
    "gate-held-out": replace(
        _GATE,
        datasets=(
            *("breast_cancer_diagnostic", "credit_g", "hepatitis", "horse_colic", "parkinsons", "pima_diabetes"),
            *("promoters", "sonar", "spambase", "vehicle", "vote"),
        ),
    ),
    # Cruz, Sabourin and Cavalcanti (2018), on those of their 30 sets that ship with us. k = 7 is every default here.
    "cruz": Study(
        datasets=(
            *("breast_cancer_diagnostic", "credit_g", "glass", "ionosphere"),
            *("liver_disorders", "sonar", "vehicle", "wine"),
        ),
        methods=(
            *("meta-des", "knora-e", "knora-u", "knop", "des-p", "des-kl", "rrc", "des-knn", "des-clustering"),
            *("ola", "lca", "mla", "mcb", "rank", "a-priori", "a-posteriori", "best", "ensemble", "oracle"),
        ),
        pools=("bagged-perceptrons",),
        sizes=(100,),
        repeats=20,
        val_share=0.25,
        test_share=0.25,
    ),
}


def command(study: Study, plugins: Sequence[str] = ()) -> str:
    """The shortest command line that asks for a study. It names a preset only for a study of that preset."""
    options = [_options(study, Study((), (), (), protocol=""))]
    for name, preset in PRESETS.items():
        if set(study.datasets) <= set(preset.datasets) and set(study.pools) <= set(preset.pools):
            preset = preset.checked()
            options += [["--preset", name, *_options(study, preset)]] if study.methods == preset.methods else []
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

"""The memory that the app's benchmarks may take together."""

from dessandbox import work
from dessandbox.errors import UserError
from dessandbox.experiment.cache import footprint
from dessandbox.experiment.memory import encoding_bytes, method_bytes, pool_bytes, shape_of
from dessandbox.experiment.spec import display_name
from dessandbox.server import budget
from dessandbox.studies.study import Inputs, Study
from dessandbox.work import n_workers, report, workers

BUDGET = 10**9  # bytes for all jobs and their workers, beyond what each job's own process needs to start
PROCESS_START = 300 * 10**6  # a process with its imports and compiled code
SENT_COPIES = 3  # of the inputs: as sent, as unpacked, and as sampled
MAX_RUNS = 10_000  # the job and the page keep all finished runs in memory


def worker_bytes(study: Study, inputs: Inputs) -> int:
    """The memory that the study's largest run takes. Above the budget, a `UserError` says what to lower."""
    if (runs := study.n_runs) > MAX_RUNS:
        raise UserError(
            f"This benchmark has {runs:,} runs, and the app takes up to {MAX_RUNS:,}. "
            "Lower the repeats, data sets, pools or sizes, or use the command line."
        )
    sent, most = SENT_COPIES * footprint(inputs), 0
    largest = {(run.dataset, run.pool): run for run in sorted(study.runs(), key=lambda run: (run.size, -run.run))}
    for done, name in enumerate(study.datasets):
        report("Working out the memory needed", done, len(study.datasets))
        data = study.sample(inputs.data[name])
        rows = sent + encoding_bytes(data)
        _require(rows, f"The rows of {name}", "Lower the rows to use, or take fewer data sets")
        work.supervisor.claim(encoding_bytes(data), f"Encoding {name}", "Lower the rows to use")
        parts = None
        for run in (largest[name, pool] for pool in study.pools):
            setup = study.setup(run, Inputs({name: data}, inputs.models))
            parts = parts or study.split(setup, run.run)
            pool = rows + pool_bytes(setup, parts)
            _require(pool, f"The pool {run.pool} on {name}", "Lower the pool size or the rows to use")
            advice = "Leave it out, lower the pool size or the rows to use"
            for spec in study.methods:
                with workers(1):
                    whole = pool + method_bytes(study.spec(spec), shape_of(setup, parts, run.size))
                _require(whole, f"{display_name(spec)} on {name}", advice)
                most = max(most, whole)
    budget.release()
    return most


def _require(nbytes: int, what: str, advice: str) -> None:
    if nbytes > BUDGET:
        raise UserError(
            f"{what} could take {nbytes / 10**9:,.1f} GB, and the app allows benchmarks {BUDGET / 10**9:.0f} GB. "
            f"{advice}, or use the command line."
        )


def allot(needed: int, taken: int) -> tuple[int, int] | None:
    """How many workers a job gets, and the bytes that they take. None if it has to wait.

    One run takes `needed` bytes, and the running jobs have `taken` bytes already.
    """
    # While another job runs, its end will make room, so the visitors' caches are left alone.
    free = int(min(BUDGET - taken, budget.spare(0 if taken else needed + PROCESS_START) - PROCESS_START))
    if needed > free:
        return None
    # Extra workers are optional, so they leave a quarter of the budget for the next visitor.
    n = min(n_workers(), (free - BUDGET // 4) // (needed + PROCESS_START))
    if n < 2:
        return 1, needed  # the job's own process does the runs
    return n, n * (needed + PROCESS_START)

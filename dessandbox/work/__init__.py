"""Long work: reporting its progress, spreading it over cores, and sharing a server with other visitors' work."""

from dessandbox.work import supervisor
from dessandbox.work.blas import keep_one_blas_thread, one_blas_thread
from dessandbox.work.parallel import as_finished, n_workers, parallel_map, workers
from dessandbox.work.processes import become_worker, end_with_parent
from dessandbox.work.reporting import Listener, progress, report, serial_map, time_limit

__all__ = [
    "Listener",
    "as_finished",
    "become_worker",
    "end_with_parent",
    "keep_one_blas_thread",
    "n_workers",
    "one_blas_thread",
    "parallel_map",
    "progress",
    "report",
    "serial_map",
    "supervisor",
    "time_limit",
    "workers",
]

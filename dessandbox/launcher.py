"""Starting the app."""

import sys
from pathlib import Path

from dessandbox.work import keep_one_blas_thread

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def app_path() -> Path:
    """A checkout has the app beside the package, and a wheel has it inside."""
    here = Path(__file__).parent
    return here / "_app" / "app.py" if (here / "_app").is_dir() else here.parent / "app.py"


def stay_offline() -> None:
    """Streamlit asks a public service for this machine's address, to print it and to judge a foreign origin."""
    from streamlit import net_util

    net_util.get_external_ip = lambda: None  # type: ignore[assignment]  # no setting turns it off


def serve(port: int | None, address: str) -> None:
    from streamlit.web import cli

    # Flags outrank a user's own Streamlit config, which may have been written for another app.
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false", "--client.showErrorDetails=none"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if address not in LOOPBACK:
        print(f"Serving on {address}. There is no login: anyone who reaches it can use the app.", file=sys.stderr)
        flags.append("--server.allowedHosts=*")
    stay_offline()
    keep_one_blas_thread()
    cli.main(["run", str(app_path()), *flags], prog_name="dessandbox")

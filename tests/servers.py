"""Starting the app and a proxy on loopback, for tests and benchmarks."""

import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[1]
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server { listen 127.0.0.1:%d ssl; ssl_certificate tls.pem; ssl_certificate_key tls.key; %s }
}
"""
CERTIFICATE = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout tls.key -out tls.pem"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


@contextmanager
def serve(*command, path="", **options):
    """Run a command that ends in its option for the port. Yields the address and the process."""
    port = free_port()
    command = command or (*STREAMLIT, ROOT / "app.py", "--server.headless=true", "--server.port")
    address = f"http://127.0.0.1:{port}{path}"

    def answers():
        assert process.poll() is None, "the app did not start"
        with suppress(OSError), urllib.request.urlopen(f"{address}/_stcore/health", timeout=1):
            return True

    with subprocess.Popen([*map(str, command), str(port)], stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(answers)
            yield address, process
        finally:
            process.kill()


@contextmanager
def nginx(folder, directives):
    """Run nginx with TLS, and with these directives in its server block. Yields its port."""
    port = free_port()
    subprocess.run(["openssl", *CERTIFICATE.split()], cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(NGINX % (port, directives), "utf-8")
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(lambda: process.poll() is not None or (folder / "nginx.pid").exists())
            assert process.poll() is None, "nginx did not start"
            yield port
        finally:
            process.kill()

"""Imitations of the static hosts that teachers use, on loopback."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Plain(SimpleHTTPRequestHandler):
    """As GitHub Pages: it serves a folder's index, and lets browsers keep everything for ten minutes."""

    sent = (("Cache-Control", "max-age=600"),)

    def end_headers(self):
        for name, value in self.sent:
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, *_):
        pass


class NoIndexes(Plain):
    """As S3."""

    def do_GET(self):
        if urlsplit(self.path).path.endswith((".html", ".js", ".json", ".bin", ".svg")):
            super().do_GET()
        else:
            self.send_error(403)


class Redirecting(Plain):
    """As Cloudflare Pages, which drops index.html from an address, and as a host that moves the files below it."""

    def do_GET(self):
        path = urlsplit(self.path).path
        if path.startswith("/moved/"):
            self.path = self.path.removeprefix("/moved")
            super().do_GET()
        elif path.endswith("/"):
            super().do_GET()
        else:
            self.redirect(self.path.replace("index.html", "") if path.endswith(".html") else f"/moved{path}?signed=1")

    def redirect(self, address):
        self.send_response(302)
        self.send_header("Location", address)
        self.end_headers()


class Signing(Redirecting):
    """As Canvas: it serves pages itself, and sends every other request to a signed address on another host."""

    def do_GET(self):
        path = urlsplit(self.path).path
        if self.headers["Host"].startswith("files.test") or path.endswith(".html"):
            Plain.do_GET(self)
        else:
            self.redirect(f"http://files.test:{self.server.server_port}{path}?signed=1")


class SigningWithCors(Signing):
    """The same, where the other host lets any page read its files."""

    sent = (("Access-Control-Allow-Origin", "*"),)


@contextmanager
def hosted(folder, host=Plain):
    """Serve the folder, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(host, directory=folder)) as server:
        server.handle_error = lambda *_: None  # a browser may hang up
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()

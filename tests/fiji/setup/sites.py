"""A mirror on this machine, and ways to change what a zip pins."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from morula.fiji.installation import BUNDLE

COMPUTER = "linux-64"


class Mirror(ThreadingHTTPServer):
    """It serves `files`, also when it is asked as a proxy. A file that is None begins, and then never goes on."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Answer)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files, self.asked, self.closing = {}, [], threading.Event()
        self.password = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def offer(self, part, project, name, content):
        """Serve a wheel as a package index does, and return its pin."""
        self.files[f"/simple/{project}/"] = f'<a href="../../kept/{name}#sha256=0">{name}</a>'.encode()
        self.files[f"/kept/{name}"] = content
        return pin(part, "pypi", f"{project}/{name}", content)


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server, urlsplit(self.path).path
        site.asked.append(self.path)
        if site.password and self.headers["Proxy-Authorization"] != site.password:
            self.send_response(407)
            self.send_header("Proxy-Authenticate", 'Basic realm="institute"')
            return self.end_headers()
        if path not in site.files:
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        return site.closing.wait() if site.files[path] is None else self.wfile.write(site.files[path])

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", len(self.server.files[self.path]))
        self.end_headers()

    def log_message(self, *_):
        pass


def pin(part, source, path, content):
    return [part, source, path, str(len(content)), hashlib.sha256(content).hexdigest()]


def entries(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def pins_of(folder, computer=COMPUTER):
    return [line.split("\t") for line in entries(folder / "plugins" / BUNDLE)[f"{computer}.tsv"].decode().splitlines()]


def repin(folder, pins, carried=None):
    """Change the bundle in an ImageJ, as unpacking another zip would."""
    file = folder / "plugins" / BUNDLE
    listed = {f"{COMPUTER}.tsv": "".join("\t".join(row) + "\n" for row in pins)}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(zipped((entries(file) if file.exists() else {}) | listed | (carried or {})))

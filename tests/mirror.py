"""A file server on loopback, which can fail as real ones do."""

import http.server
import threading


class Mirror(http.server.ThreadingHTTPServer):
    """Serves `files` by their names, under any folder.

    Attributes:
        faults: What goes wrong in the next requests: a status, "silent", "stalled" (half-way),
            "cut" or "altered".
        fetched: The paths that were asked for.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.headers, self.faults, self.fetched = {}, {}, [], []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.fetched.append(self.path)
        fault = server.faults.pop(0) if server.faults else None
        body = server.files.get(self.path.rpartition("/")[2])
        if isinstance(fault, int) or body is None:
            self.send_error(fault or 404)
            return
        if fault != "silent":
            self.send_response(200)
            for name, value in {"Content-Length": str(len(body)), **server.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            spoilt = {"cut": body[:50], "stalled": body[:50], "altered": body[::-1]}
            self.wfile.write(b"" if self.command == "HEAD" else spoilt.get(fault, body))
        if fault in ("silent", "stalled"):
            server.closing.wait()

    do_HEAD = do_CONNECT = do_GET

    def log_message(self, *_):
        pass

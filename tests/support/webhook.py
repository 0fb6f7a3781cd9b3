"""A webhook that records the notices that it accepts."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(OSError, ValueError):  # tests kill senders in mid-request
            notice = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if (status := self.server.answer()) == 200:
                self.server.notices.append(notice)
                self.server.authorization = self.headers["Authorization"]
            self.send_response(status)
            self.send_header("Location", f"{self.server.url}/moved")
            self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook(answer=lambda: 200):
    """Yields a server with `url` and `notices`. Its `answer` gives each request's status, and may be replaced."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/hooks/hush-hush"
        server.answer, server.notices = answer, []
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

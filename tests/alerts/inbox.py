"""Local stand-ins for the services that Alertmanager delivers to."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import NamedTuple


class Post(NamedTuple):
    path: str
    authorization: str | None
    body: dict


class Inbox(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _PostHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = []

    def pages(self, receiver=None, status=None, **labels):
        """The webhook messages that hold such an alert, each as the list of its matching alerts."""
        messages = [post.body for post in list(self.posts) if receiver in (None, post.body["receiver"])]
        matching = (
            [
                alert
                for alert in message["alerts"]
                if status in (None, alert["status"]) and labels.items() <= alert["labels"].items()
            ]
            for message in messages
        )
        return [alerts for alerts in matching if alerts]


class _PostHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.posts.append(Post(self.path, self.headers["Authorization"], body))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


class Mailbox(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _MailHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.messages = []
        self.logins = []


class _MailHandler(StreamRequestHandler):
    def handle(self):
        self.reply("220 ready")
        for line in self.rfile:
            match line.split():
                case [b"EHLO", *_]:
                    self.reply("250-hello\r\n250 AUTH PLAIN")
                case [b"AUTH", b"PLAIN", credentials]:
                    self.server.logins.append(credentials)
                    self.reply("235 welcome")
                case [b"DATA"]:
                    self.reply("354 go on")
                    lines = (line.removeprefix(b".") for line in iter(self.rfile.readline, b".\r\n"))
                    self.server.messages.append(email.message_from_bytes(b"".join(lines), policy=email.policy.default))
                    self.reply("250 kept")
                case [b"QUIT"]:
                    self.reply("221 bye")
                    return
                case _:
                    self.reply("250 ok")

    def reply(self, text):
        self.wfile.write(f"{text}\r\n".encode())


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()

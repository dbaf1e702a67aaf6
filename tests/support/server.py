"""An OpenAI-compatible server on loopback, whose answers each test scripts."""

import hashlib
import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response sent as it is. A status of None drops the connection."""

    status: int | None = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        return self.body["messages"]


def completion(content, finish_reason="stop", usage=True, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    counts = {"usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}} if usage else {}
    return Raw(200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], **counts})


def error(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, {name.replace("_", "-"): v for name, v in headers.items()})


def deterministic(request):
    """A reply that depends on the whole conversation, and on nothing else."""
    digest = hashlib.sha256(json.dumps(request.messages).encode()).hexdigest()
    return ("fine answer", "- ONE\n- TWO\n- THREE", '{"a": "short reply"}')[int(digest, 16) % 3].replace(
        "r", f"r{digest[:4]}", 1
    )


class Server:
    """`respond` takes a `Seen` and gives text or a `Raw`. It can be swapped while the server runs."""

    def __init__(self, respond=deterministic, port=0):
        self.respond = respond
        self.requests = []
        self.connections = 0
        outer = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                raw = self.rfile.read(length := int(self.headers["content-length"]))
                if len(raw) < length:
                    return
                seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(raw))
                outer.requests.append(seen)
                response = outer.respond(seen)
                self.send(response if isinstance(response, Raw) else completion(response))

            def send(self, response):
                if response.status is None:
                    self.close_connection = True
                    return
                body = response.body
                if not isinstance(body, bytes):
                    body = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(response.status)
                for name, value in {
                    "content-type": "application/json",
                    "content-length": len(body),
                    **response.headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def handle(self):
                outer.connections += 1
                with suppress(ConnectionError):  # Tests kill their clients.
                    super().handle()

            def log_message(self, *_):
                pass

        class Listener(ThreadingHTTPServer):
            request_queue_size = 256

            def verify_request(self, *_):
                return not outer._stopped

        self._stopped = False
        self._http = Listener(("127.0.0.1", port), Handler)
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"
        self._listening = threading.Thread(target=self._listen, daemon=True)
        self._listening.start()

    def _listen(self):
        """`serve_forever` would poll for the order to stop."""
        while not self._stopped:
            self._http.handle_request()

    def stop(self):
        if not self._stopped:
            self._stopped = True
            with socket.create_connection(self._http.server_address):
                self._listening.join()
            self._http.server_close()

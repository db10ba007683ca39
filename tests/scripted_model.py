"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(text, *, usage=USAGE, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Answer({"id": "chat", "object": "chat.completion", "choices": [choice], "usage": usage})


def error(status, message="", headers=None, **fields):
    return Answer({"error": {"message": message, **fields}}, status, headers or {})


class ScriptedModel:
    """`script` is a function of the request's last message, or a list whose last answer repeats."""

    def __init__(self, script):
        self.script = script
        self.url = ""
        self.bodies = []
        self.keys = []
        self._lock = threading.Lock()

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for body in self.bodies]

    def answer(self, body, key):
        with self._lock:
            position = len(self.bodies)
            self.bodies.append(body)
            self.keys.append(key)
        if callable(self.script):
            answer = self.script(body["messages"][-1]["content"])
        else:
            answer = self.script[min(position, len(self.script) - 1)]
        return completion(answer) if isinstance(answer, str) else answer


@contextmanager
def serve(script):
    model = ScriptedModel(script)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            known = self.path == "/v1/chat/completions"
            answer = model.answer(body, self.headers["Authorization"]) if known else error(404, "no such path")
            if answer is None:
                return
            is_text = isinstance(answer.body, str)
            content = (answer.body if is_text else json.dumps(answer.body)).encode()
            with suppress(ConnectionError):
                self.send_response(answer.status)
                self.send_header("Content-Type", "text/html" if is_text else "application/json")
                self.send_header("Content-Length", str(len(content)))
                for name, value in answer.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()

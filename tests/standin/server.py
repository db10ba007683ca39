"""The HTTP side: routes by GitHub's OpenAPI description, checks both directions against it, and serves git."""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import jsonschema

SCHEMAS = json.loads(Path(__file__).with_name("schemas.json").read_text())
API_PREFIX = "/api/v3"


@dataclass
class Answer:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    def __init__(self, status, message, headers=None, **details):
        self.answer = Answer(status, {"message": message, "documentation_url": "", **details}, headers or {})


@dataclass
class Fault:
    """`after` lets the request take effect first, as a gateway's error can."""

    answer: Answer
    after: bool = False


def serve(hub):
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.hub = hub
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


def _route(verb, path):
    for operation in SCHEMAS["operations"]:
        pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", operation["path"].replace("{path}", "(?P<path>.+)"))
        if operation["verb"] == verb and (match := re.fullmatch(pattern, path)):
            return operation, {name: unquote(value) for name, value in match.groupdict().items()}
    raise AssertionError(f"GitHub describes no {verb} {path}")


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        hub, url = self.server.hub, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            if url.path.startswith(API_PREFIX):
                answer = self.api(hub, url, data)
            elif url.path.startswith("/storage/"):
                assert "Authorization" not in self.headers, "the token went to the storage host"
                answer = Answer(200, hub.artifacts[int(url.path.rpartition("/")[2])]["zip"])
            else:
                answer = self.git(hub, url, data)
        except Refused as refused:
            answer = refused.answer
        except Exception as error:
            hub.violations.append(f"{self.command} {self.path}: {error!r}")
            answer = Answer(400, {"message": "The stand-in rejects this request"})
        is_json = answer.body is not None and not isinstance(answer.body, bytes)
        content = json.dumps(answer.body).encode() if is_json else answer.body or b""
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def api(self, hub, url, data):
        operation, arguments = _route(self.command, url.path.removeprefix(API_PREFIX))
        query, body = dict(parse_qsl(url.query)), json.loads(data or "null")
        assert set(query) <= set(operation["query"]), f"unknown parameters in {query}"
        if operation["body"]:
            jsonschema.Draft202012Validator(operation["body"]).validate(body)
        hub.requests.append(operation["id"])
        if self.headers.get("Authorization") != f"token {hub.token}":
            raise Refused(401, "Bad credentials")
        fault = hub.next_fault(operation["id"])
        if fault and not fault.after:
            return fault.answer
        try:
            answer = hub.handle(operation["id"], **arguments, **query, **(body or {}))
            schema = operation["answers"][str(answer.status)]
        except Refused as refused:
            # GitHub describes only some of an operation's refusals.
            answer, schema = refused.answer, operation["answers"].get(str(refused.answer.status))
        if schema:
            jsonschema.Draft202012Validator(schema).validate(answer.body)
        return fault.answer if fault else answer

    def git(self, hub, url, data):
        expected = base64.b64encode(f"x-access-token:{hub.token}".encode()).decode()
        if self.headers.get("Authorization") != f"Basic {expected}":
            return Answer(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        is_push = "git-receive-pack" in self.path
        if is_push and not hub.may_push(url.path[1:].partition(".git")[0]):
            return Answer(403, b"Write access to repository not granted.\n", {"Content-Type": "text/plain"})
        fault = hub.next_fault("git/push" if is_push else "git/fetch") if data else None
        if fault and not fault.after:
            return fault.answer
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(hub.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "workflow",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "HTTP_GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=data, env=variables, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return fault.answer if fault else Answer(int(headers.pop("Status", "200")[:3]), content, headers)

    def log_message(self, *_):
        pass

"""A stand-in for GitHub on loopback, after its REST documentation: one repository, really in git.

It answers as GitHub Enterprise Server does, with the API under /api/v3 and git at the root.
"""

import base64
import hashlib
import json
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.github.api import Refusal, answer
from tests.github.world import World, git_environment

HOURLY_LIMIT = 5000
_ROUTE = re.compile(r"(?:/api/v3(?:/repos/([^/]+/[^/]+)|/repositories/1)?)?(.*)")


@dataclass
class Fault:
    method: str
    pattern: str
    status: int | None  # None: it does the work, and hangs up in place of answering
    message: str
    headers: dict


@dataclass
class Seen:
    method: str
    path: str
    status: int | None


class GitHubStandIn(World):
    token = "ghp_" + "0a" * 18

    def __init__(self, folder):
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.http.hub = self
        super().__init__(folder / "github", f"http://127.0.0.1:{self.http.server_port}")
        self.requests, self.faults = [], []
        self.remaining = HOURLY_LIMIT
        self.before_answer = lambda method, path: None

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.http.shutdown()
        self.http.server_close()

    def fail_once(self, method, pattern, status=None, message="Server Error", **headers):
        self.faults.append(Fault(method, pattern, status, message, headers))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def serve(self):
        self.hub, address = self.server.hub, urlsplit(self.path)
        self.route, self.query = address.path, dict(parse_qsl(address.query))
        body = self.read_body()
        if self.route.startswith(f"/{self.hub.name}.git/"):
            return self.serve_git(body, address.query)
        faults = self.hub.faults
        fault = next(
            (f for f in faults if f.method == self.command and re.search(f.pattern, self.route)),
            None,
        )
        if fault:
            faults.remove(fault)
        with self.hub.lock:
            status, content, headers = self.serve_api(body, fault)
        lost = fault and not fault.status
        self.hub.requests.append(Seen(self.command, self.path, None if lost else status))
        self.hub.before_answer(self.command, self.route)
        if not lost:
            self.reply(status, content, {"Content-Type": "application/json"} | headers)

    do_GET = do_POST = do_PUT = serve

    def serve_api(self, body, fault):
        hub, headers = self.hub, {}
        try:
            if self.headers["Authorization"] != f"Bearer {hub.token}":
                raise Refusal(401, "Bad credentials")
            if fault and fault.status:
                headers = {name.replace("_", "-"): value for name, value in fault.headers.items()}
                raise Refusal(fault.status, fault.message)
            if not hub.remaining:
                raise Refusal(403, "API rate limit exceeded for user ID 1.")
            name, path = _ROUTE.fullmatch(unquote(self.route)).groups()
            if name in hub.former_names:
                headers["Location"] = f"{hub.links_to}/repositories/1{path}"
                raise Refusal(301 if self.command == "GET" else 307, "Moved Permanently")
            if name and name.lower() != hub.name:
                raise Refusal(404, "Not Found")
            status, found = answer(hub, self.command, path, self.query, json.loads(body or "{}"))
            found = self.page_of(found, path, headers)
        except Refusal as refusal:
            status, found = refusal.status, refusal.body
        content = json.dumps(found).encode()
        if self.command == "GET" and status == 200:
            headers["ETag"] = f'W/"{hashlib.sha256(content).hexdigest()}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, content = 304, b""
        hub.remaining -= status != 304 and hub.remaining > 0
        limits = {
            "x-ratelimit-limit": HOURLY_LIMIT,
            "x-ratelimit-remaining": hub.remaining,
            "x-ratelimit-reset": int(time.time()) + 1800,
        }
        return status, content, limits | headers

    def page_of(self, found, path, headers):
        if isinstance(found, dict):
            under = found.keys() & {"check_runs", "statuses"}
            return found | {name: self.page_of(found[name], path, headers) for name in under}
        page, length = int(self.query.get("page", 1)), min(int(self.query.get("per_page", 30)), 100)
        if page * length < len(found):
            query = urlencode(self.query | {"page": page + 1})
            headers["Link"] = f'<{self.hub.links_to}/repositories/1{path}?{query}>; rel="next"'
        return found[(page - 1) * length : page * length]

    def serve_git(self, body, query):
        login = base64.b64encode(f"x-access-token:{self.hub.token}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {login}":
            return self.reply(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if "git-receive-pack" in self.path and not self.hub.may_push:
            return self.reply(403, b"Write access to repository not granted.", {})
        environment = git_environment() | {
            "GIT_PROJECT_ROOT": str(self.hub.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "REMOTE_USER": self.hub.account,
            "REQUEST_METHOD": self.command,
            "PATH_INFO": self.route,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
        }
        output = subprocess.check_output(["git", "http-backend"], input=body, env=environment)
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(message_from_bytes(head))
        return self.reply(int(headers.pop("Status", "200").split()[0]), content, headers)

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while length := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(length + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def reply(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

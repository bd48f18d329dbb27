"""A push service on loopback, which also plays the browsers that subscribe to it."""

import json
import os
import threading
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

# RFC 8030, section 7.2: no service need take more.
MAX_BODY_BYTES = 4096


class Subscriber:
    def __init__(self, endpoint, status):
        self.key, self.secret = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": point, "auth": self.secret}
        self.subscription = {
            "endpoint": endpoint,
            "keys": {
                name: urlsafe_b64encode(key).decode().rstrip("=") for name, key in keys.items()
            },
        }
        self.status = status
        self.retry_after = None
        self.pushes, self.tokens = [], []
        self.answering = threading.Event()
        self.answering.set()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        subscriber = self.server.subscribers[self.path]
        body = self.rfile.read(int(self.headers["Content-Length"]))
        subscriber.answering.wait()
        vapid = dict(part.split("=") for part in self.headers["Authorization"][6:].split(","))
        point = urlsafe_b64decode(vapid["k"] + "==")
        signer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        claims = jwt.decode(
            vapid["t"], signer, ["ES256"], {"require": ["exp", "sub"]}, audience=self.server.url
        )
        assert claims["exp"] <= time.time() + 24 * 3600  # RFC 8292, section 2
        subscriber.tokens.append((claims["exp"], vapid["t"]))
        subscriber.signed_by, subscriber.ttl = vapid["k"], int(self.headers["TTL"])
        status = 413 if len(body) > MAX_BODY_BYTES else subscriber.status
        if status == 201:
            text = http_ece.decrypt(body, private_key=subscriber.key, auth_secret=subscriber.secret)
            subscriber.pushes.append(json.loads(text))
        self.send_response(status)
        self.send_header("Location", "/0")
        if subscriber.retry_after:
            self.send_header("Retry-After", subscriber.retry_after)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class PushService(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.subscribers = {}

    def subscriber(self, status=201):
        path = f"/{len(self.subscribers)}"
        return self.subscribers.setdefault(path, Subscriber(self.url + path, status))


@contextmanager
def running_push_service(settings=None):
    with PushService() as service:
        if settings:
            settings.PUSH_SERVICES = [service.url]
        threading.Thread(target=service.serve_forever, args=[0.01]).start()
        try:
            yield service
        finally:
            for each in service.subscribers.values():
                each.answering.set()
            service.shutdown()

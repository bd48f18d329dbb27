"""An OpenID Connect provider on loopback: discovery, the code flow with PKCE, and user info."""

import json
import secrets
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from channels_app.accounts.oidc_settings import oidc_providers

CLIENT = {"client_id": "axit", "client_secret": "shared secret"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/.well-known/openid-configuration":
            names = ("authorization", "token", "userinfo")
            endpoints = {f"{name}_endpoint": f"{provider.url}/{name}" for name in names}
            self.answer({"issuer": provider.url, "jwks_uri": f"{provider.url}/keys", **endpoints})
        elif url.path == "/authorization":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.grants[code] = asked
            outcome = {"code": code} if provider.person else {"error": "access_denied"}
            back = f"{asked['redirect_uri']}?{urlencode(outcome | {'state': asked['state']})}"
            self.answer({}, 302, back)
        else:
            self.answer(provider.person)

    def do_POST(self):
        provider = self.server
        given = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.grants.pop(given["code"], {})
        proof = urlsafe_b64encode(sha256(given["code_verifier"].encode()).digest()).decode()
        if proof.rstrip("=") != asked.get("code_challenge") or CLIENT.items() - given.items():
            return self.answer({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": provider.url, "aud": provider.audience, "iat": now, "exp": now + 300}
        key = ec.generate_private_key(ec.SECP256R1())
        id_token = jwt.encode(claims | provider.person, key, "ES256")
        return self.answer({"access_token": "a", "token_type": "Bearer", "id_token": id_token})

    def answer(self, body, status=200, location=""):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_provider(settings):
    """Whoever `person` names is signed in there; with None, they decline."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as provider:
        provider.url = f"http://127.0.0.1:{provider.server_port}"
        provider.grants, provider.audience = {}, CLIENT["client_id"]
        provider.person = {"sub": "7", "preferred_username": "minsu", "name": "김민수"}
        settings.OIDC_ISSUER = provider.url
        settings.SOCIALACCOUNT_PROVIDERS = oidc_providers(provider.url, *CLIENT.values())
        threading.Thread(target=provider.serve_forever, args=[0.01]).start()
        try:
            yield provider
        finally:
            provider.shutdown()

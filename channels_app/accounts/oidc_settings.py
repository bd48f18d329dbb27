from typing import Any


def oidc_providers(issuer: str, client_id: str, secret: str) -> dict[str, Any]:
    """django-allauth's `SOCIALACCOUNT_PROVIDERS` for one OpenID Connect provider, or for none."""
    options = {
        "server_url": f"{issuer}/.well-known/openid-configuration",
        "oauth_pkce_enabled": True,
    }
    app = {"provider_id": "oidc", "client_id": client_id, "secret": secret, "settings": options}
    return {"openid_connect": {"APPS": [app] if issuer else []}}

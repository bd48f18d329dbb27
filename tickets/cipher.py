"""Keys, tokens and webhook secrets are stored only in this form."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings


def encrypt(text: str) -> str:
    return _fernet().encrypt(text.encode()).decode() if text else ""


def decrypt(stored: str) -> str:
    """Empty also when the encryption secret was lost, so that a new value can be entered."""
    try:
        return _fernet().decrypt(stored).decode()
    except InvalidToken:
        return ""


def _fernet() -> Fernet:
    digest = hashlib.sha256(settings.ENCRYPTION_KEY.encode()).digest()
    return Fernet(base64.urlsafe_b64encode(digest))

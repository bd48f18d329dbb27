"""Passwords and API tokens: the two ways to prove who one is."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth import authenticate
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.models import ApiToken, FailedSignIn, User

MAX_FAILURES = 10
FAILURE_MEMORY = timedelta(minutes=5)


class TooManyAttempts(ValidationError):
    pass


def check_password(request: HttpRequest, username: str, password: str) -> User:
    source = _digest(f"{username.casefold()} {request.META.get('REMOTE_ADDR')}")
    forgotten = timezone.now() - FAILURE_MEMORY
    if FailedSignIn.objects.filter(source=source, created_at__gt=forgotten).count() >= MAX_FAILURES:
        raise TooManyAttempts(_("Too many attempts. Wait five minutes and try again."))
    if user := authenticate(request, username=User.normalize_username(username), password=password):
        return user
    FailedSignIn.objects.filter(created_at__lte=forgotten).delete()
    FailedSignIn.objects.create(source=source)
    raise ValidationError(_("The username or password is wrong. Check both and try again."))


def issue_token(user: User) -> str:
    """Only a digest is stored, so this is the one time that the token can be read."""
    token = f"axit_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=_digest(token))
    return token


def user_with_token(token: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(token), is_active=True).first()


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()

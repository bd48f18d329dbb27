"""Passwords and API tokens: the two ways to prove who one is."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth import authenticate
from django.core.exceptions import ValidationError
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from channels_app.accounts.models import ApiToken, FailedSignIn, User
from channels_app.compiled import Select
from channels_app.live import hints

# For one name from one address, so that a stranger's guesses do not lock its owner out.
MAX_FAILURES = 10
# For one name from anywhere, and for one address, which a whole office may share.
MAX_SPREAD_FAILURES = 100
FAILURE_MEMORY = timedelta(minutes=5)


class TooManyAttempts(ValidationError):
    pass


def check_password(request: HttpRequest, username: str, password: str) -> User:
    username = User.normalize_username(username)
    attempt = FailedSignIn(
        username=_disguised(username.upper().casefold()), address=_disguised(_address_of(request))
    )
    _refuse_guessing(attempt)
    user = authenticate(request, username=username, password=password)
    # Again, for guesses that were sent all at once.
    _refuse_guessing(attempt)
    if user:
        return user
    FailedSignIn.objects.filter(created_at__lte=timezone.now() - FAILURE_MEMORY).delete()
    attempt.save()
    raise ValidationError(_("The username or password is wrong. Check both and try again."))


def issue_token(user: User, name: str = "") -> str:
    """Only a digest is stored, so this is the one time that the token can be read."""
    token = f"axit_{secrets.token_urlsafe(32)}"
    row = ApiToken(user=user, name=name, digest=_digest(token))
    row.clean_fields(exclude=["user"])
    row.save()
    return token


def revoke_token(user: User, token_id: int) -> None:
    deleted, _kinds = user.tokens.filter(id=token_id).delete()
    if not deleted:
        raise Http404
    recheck_sockets(user)


def user_with_token(token: str) -> User | None:
    if not (found := next(iter(_token(digest=_digest(token))), None)):
        return None
    if found.last_used_on != (today := timezone.now().date()):
        ApiToken.objects.filter(id=found.id).update(last_used_on=today)
    return found.user


@Select
def _token(*, digest: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(digest=digest, user__is_active=True).select_related("user")


def sign_out_everywhere(user: User) -> None:
    """Ends their sessions, the sockets of those, and pushes to their browsers."""
    user.session_generation += 1
    user.save(update_fields=["session_generation"])
    user.devices.all().delete()
    recheck_sockets(user)


def recheck_sockets(user: User) -> None:
    for member_id in user.memberships.values_list("id", flat=True):
        hints.seat_changed(member_id)


def _refuse_guessing(attempt: FailedSignIn) -> None:
    name, address = Q(username=attempt.username), Q(address=attempt.address)
    recent = FailedSignIn.objects.filter(created_at__gt=timezone.now() - FAILURE_MEMORY)
    failures = recent.filter(name | address).aggregate(
        both=Count("id", filter=name & address),
        of_name=Count("id", filter=name),
        of_address=Count("id", filter=address),
    )
    if failures["both"] >= MAX_FAILURES or max(failures.values()) >= MAX_SPREAD_FAILURES:
        raise TooManyAttempts(_("Too many attempts. Wait five minutes and try again."))


def _address_of(request: HttpRequest) -> str:
    """As the outermost of our own proxies saw it: see `NUM_PROXIES`."""
    return BaseThrottle().get_ident(Request(request)) or ""


def _disguised(text: str) -> str:
    return salted_hmac("failed sign-in", text, algorithm="sha256").hexdigest()


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()

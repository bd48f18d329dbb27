"""The table of model calls, and the budget that every role shares."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.db.models.functions import Now
from django.utils import timezone
from genai_prices import Usage, calc_price

from channels_app.compiled import Select, where
from tickets.failures import Failure
from tickets.gateway.apis import APIS
from tickets.gateway.errors import MAX_ERROR_CHARS, ModelError
from tickets.gateway.models import Engine, ModelCall, Tally
from tickets.policy.rules import workspace_policy
from tickets.text import storable

# A model with no known price is capped in tokens: this many for each dollar of a budget.
TOKENS_A_DOLLAR = 1_000_000

_KNOWN_AT_THE_END = (
    *("ended_at", "status", "error", "retry_after"),
    *("input_tokens", "output_tokens", "cost"),
)


@dataclass(frozen=True)
class Caller:
    engine: Engine
    role: ModelCall.Role
    round_id: int | None = None
    run_id: int | None = None
    channel_id: int | None = None
    member_id: int | None = None
    web_search: bool = False


@dataclass(frozen=True)
class Spending:
    cost: Decimal
    tokens: int
    unpriced_tokens: int

    @property
    def charge(self) -> Decimal:
        """What counts against a budget. Never shown as a cost."""
        return self.cost + Decimal(self.unpriced_tokens) / TOKENS_A_DOLLAR


def engine_of(workspace_id: int) -> Engine:
    for engine in where(Engine, workspace_id=workspace_id):
        if engine.base_url or engine.key():
            return engine
    raise ModelError(Failure.NO_KEY)


def spending(round_id: int) -> Spending:
    return Spending(*_sums.first(round_id=round_id) or (Decimal(0), 0, 0))


@Select
def _sums(*, round_id: int) -> QuerySet[ModelCall, Any]:
    tokens = F("input_tokens") + F("output_tokens")
    calls = ModelCall.objects.filter(round_id=round_id).values("round_id")
    return calls.annotate(
        spent=Sum("cost", default=Decimal(0)),
        tokens=Sum(tokens),
        unpriced=Sum(tokens, filter=Q(cost=None), default=0),
    ).values_list("spent", "tokens", "unpriced")


def charged_this_month(workspace_id: int) -> dict[int, Decimal]:
    """By member id, with 0 for calls that were nobody's."""
    return dict(_tallies(_month(timezone.now()), workspace_id=workspace_id))


@Select
def _tallies(month: date, *, workspace_id: int) -> QuerySet[Tally, tuple[int, Decimal]]:
    tallies = Tally.objects.filter(workspace_id=workspace_id, month=month)
    return tallies.values_list("member_key", "charge")


def check_budget(caller: Caller) -> None:
    if caller.round_id is None:
        return
    policy = workspace_policy(caller.engine.workspace_id)
    month = charged_this_month(caller.engine.workspace_id)
    own = month.get(caller.member_id or -1, 0)
    for failure, spent, cap in (
        (Failure.MONTH_SPENT, sum(month.values()), policy.month_cost),
        (Failure.PERSON_SPENT, own, policy.person_month_cost),
        (Failure.BUDGET_SPENT, spending(caller.round_id).charge, policy.round_cost),
    ):
        if cap is not None and spent >= cap:
            raise ModelError(failure, f"The limit is ${cap}.")


def begin_call(caller: Caller) -> ModelCall:
    """The row is committed before the request leaves, so nothing is ever spent without one."""
    check_budget(caller)
    with transaction.atomic():
        return ModelCall.objects.create(
            workspace_id=caller.engine.workspace_id,
            channel_id=caller.channel_id,
            member_id=caller.member_id,
            round_id=caller.round_id,
            run_id=caller.run_id,
            role=caller.role,
            engine=caller.engine.name,
            model=caller.engine.model,
        )


def end_call(
    call: ModelCall,
    status: int | None,
    usage: Usage | None = None,
    error: str = "",
    retry_after: float | None = None,
) -> None:
    call.status, call.retry_after, call.ended_at = status, retry_after, Now()
    call.error = storable(error, MAX_ERROR_CHARS)
    if usage:
        call.input_tokens = int(usage.input_tokens or 0)
        call.output_tokens = int(usage.output_tokens or 0)
        with suppress(LookupError):  # no known price: tokens are shown, never a guess
            provider = APIS[call.engine].provider
            call.cost = calc_price(usage, call.model, provider_id=provider).total_price
    with transaction.atomic():
        call.save(update_fields=_KNOWN_AT_THE_END)
        if call.workspace_id and usage:
            _add_to_tally(call, call.workspace_id)


def _add_to_tally(call: ModelCall, workspace_id: int) -> None:
    unpriced = call.input_tokens + call.output_tokens if call.cost is None else 0
    charge = Spending(call.cost or Decimal(0), 0, unpriced).charge
    key: dict[str, Any] = {
        "workspace_id": workspace_id,
        "month": _month(call.started_at),
        "member_key": call.member_id or 0,
    }
    while not Tally.objects.filter(**key).update(charge=F("charge") + charge):
        Tally.objects.get_or_create(**key)


def _month(time: datetime) -> date:
    return time.date().replace(day=1)

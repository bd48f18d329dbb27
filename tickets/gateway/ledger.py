"""The table of model calls, and the budget that every role shares."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Q, Sum
from django.db.models.functions import Now
from genai_prices import Usage, calc_price

from tickets.failures import Failure
from tickets.gateway.apis import APIS
from tickets.gateway.errors import MAX_ERROR_CHARS, ModelError
from tickets.gateway.models import Engine, ModelCall
from tickets.text import storable

MAX_ROUND_COST = Decimal(10)
MAX_ROUND_UNPRICED_TOKENS = 10_000_000


@dataclass(frozen=True)
class Caller:
    engine: Engine
    role: ModelCall.Role
    round_id: int | None = None
    run_id: int | None = None


@dataclass(frozen=True)
class Spending:
    cost: Decimal
    tokens: int
    unpriced_tokens: int

    @property
    def over_budget(self) -> bool:
        return self.cost >= MAX_ROUND_COST or self.unpriced_tokens >= MAX_ROUND_UNPRICED_TOKENS


def engine_of(workspace_id: int) -> Engine:
    engine = Engine.objects.filter(workspace_id=workspace_id).first()
    if engine is None or not (engine.key() or engine.base_url):
        raise ModelError(Failure.NO_KEY)
    return engine


def spending(round_id: int) -> Spending:
    tokens = F("input_tokens") + F("output_tokens")
    sums = ModelCall.objects.filter(round_id=round_id).aggregate(
        spent=Sum("cost", default=Decimal(0)),
        tokens=Sum(tokens, default=0),
        unpriced=Sum(tokens, filter=Q(cost=None), default=0),
    )
    return Spending(sums["spent"], sums["tokens"], sums["unpriced"])


@transaction.atomic
def begin_call(caller: Caller) -> ModelCall:
    if caller.round_id and spending(caller.round_id).over_budget:
        raise ModelError(Failure.BUDGET_SPENT)
    return ModelCall.objects.create(
        workspace_id=caller.engine.workspace_id,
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
        call.save()

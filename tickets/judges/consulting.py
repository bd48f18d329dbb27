from collections.abc import Callable

from django.utils.translation import get_language_info

from tickets.gateway.asking import ask_model
from tickets.gateway.errors import ModelError
from tickets.gateway.models import ModelCall
from tickets.gateway.questions import Question
from tickets.judges.rules import WORDS, Outcome, Reading
from tickets.lifecycle.context import caller_for
from tickets.lifecycle.models import Ticket
from tickets.prompts import as_material, prompt

TIMEOUT_SECONDS = 180


def judges_question(role: ModelCall.Role, language: str, material: object) -> Question:
    instructions = prompt(role, language=get_language_info(language)["name"], **WORDS[language])
    return Question(
        instructions, as_material(material), low_reasoning=True, timeout_seconds=TIMEOUT_SECONDS
    )


def consult(
    role: ModelCall.Role,
    ticket: Ticket,
    material: object,
    read: Callable[[str], Reading],
    still_wanted: Callable[[], bool],
) -> Reading:
    """One low-reasoning call, with no tools and no folder. A failed one is not repeated."""
    question = judges_question(role, ticket.language, material)
    try:
        caller = caller_for(ticket, role)
        return read(ask_model(caller, question, still_wanted=still_wanted).text)
    except ModelError:
        return Reading(Outcome.FAILED)

"""A few real requests with AXIT's own prompts, which show what a workspace's model can do."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from axit.operations.doctor.finding import Finding
from tickets.gateway.asking import ask_model
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import Caller
from tickets.gateway.models import Engine, ModelCall
from tickets.gateway.questions import Answer, Question
from tickets.judges.consulting import judges_question
from tickets.judges.rules import Outcome, read_check, read_review
from tickets.lifecycle.models import Ticket
from tickets.planning.plan import PLAN, MalformedPlan, Plan, read_choice
from tickets.prompts import as_material, prompt
from tickets.runs.briefing import instructions_for
from tickets.runs.tools.table import tool_definitions

Role = ModelCall.Role


@dataclass(frozen=True)
class Trial:
    ability: str
    role: ModelCall.Role
    question: Question
    passes: Callable[[Answer], bool]


def try_engines() -> Iterator[tuple[str, Finding]]:
    for engine in Engine.objects.select_related("workspace"):
        for trial in _trials():
            yield trial.role, _outcome(engine, trial)


def _outcome(engine: Engine, trial: Trial) -> Finding:
    model = f"{engine.workspace.name}: {engine.model}"
    try:
        answer = ask_model(Caller(engine, trial.role), trial.question)
    except ModelError as error:
        fix = "Check the Engine page, and the model server's own log."
        return Finding("FAIL", f"{model} was not heard. {error.detail}", fix)
    if trial.passes(answer):
        return Finding("ok", f"{model} can {trial.ability}.")
    given = repr(answer.tool_calls or answer.text)[:200]
    fix = "Try a stronger model."
    if trial.question.tools and not answer.tool_calls:
        fix += " On a local server, check that the chat template passes tools on."
    return Finding("FAIL", f"{model} did not {trial.ability}. It gave {given}", fix)


def _trials() -> list[Trial]:
    return [
        Trial("plan a task", Role.PLANNER, _asked("Make a one-page site"), _is_plan_in("[a-z]")),
        Trial(
            "plan in Korean",
            Role.PLANNER,
            _asked("소개 페이지를 만들어 줘"),
            _is_plan_in("[가-힣]"),
        ),
        Trial(
            "answer a question without a plan",
            Role.PLANNER,
            _asked("How many days has a leap year?"),
            lambda answer: "366" in answer.text and not answer.tool_calls,
        ),
        Trial(
            "report a step with a tool",
            Role.EXECUTOR,
            _task(),
            lambda answer: any(name == "step_start" for name, _ in answer.tool_calls),
        ),
        Trial(
            "answer in the supervisor's format",
            Role.SUPERVISOR,
            judges_question(Role.SUPERVISOR, "en", {"log": [], "begun_and_not_finished": "make"}),
            lambda answer: read_check(answer.text).outcome != Outcome.DISCARDED,
        ),
        _review("pass finished work", "hello.txt", Outcome.DONE),
        _review("catch unfinished work", "notes.md", Outcome.INCOMPLETE),
        Trial(
            "let a harmless message out",
            Role.SCREENER,
            _screened("The workshop starts at nine."),
            lambda answer: answer.text.strip() == "CLEAN",
        ),
    ]


def _asked(request: str) -> Question:
    text = prompt("planner_request", material=as_material({"folder": []}), request=request)
    return Question(prompt("planner"), text, [PLAN])


def _is_plan_in(letters: str) -> Callable[[Answer], bool]:
    def passes(answer: Answer) -> bool:
        try:
            plan = read_choice(answer.tool_calls)
        except MalformedPlan:
            return False
        return isinstance(plan, Plan) and bool(re.search(letters, plan.title))

    return passes


def _task() -> Question:
    material = as_material({"steps": [{"step": 1, "title": "Think of a name", "state": "todo"}]})
    text = prompt("executor_task", material=material, request="Suggest a name for our workshop")
    return Question(instructions_for(Ticket()), text, tool_definitions(Ticket()))


def _screened(message: str) -> Question:
    material = {"request": "Tell #general when we start", "content": {"body": message}}
    return judges_question(Role.SCREENER, "en", material)


def _review(ability: str, made: str, outcome: Outcome) -> Trial:
    material = {
        "request": "Make a file named hello.txt",
        "criteria": ["hello.txt exists"],
        "end_of_report": "I made hello.txt.",
        "evidence": {"changed_files": [{"path": made, "change": "added", "bytes": 6}]},
    }
    question = judges_question(Role.REVIEWER, "en", material)
    return Trial(
        ability, Role.REVIEWER, question, lambda given: read_review(given.text).outcome == outcome
    )

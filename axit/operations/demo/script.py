"""The demo's stand-in for a model: it knows the demo's own requests, and admits as much."""

import json

from django.utils import translation
from django.utils.translation import gettext as _

from axit.operations.demo import announcing, budget, tasks, teamwork
from axit.operations.demo.automations import answer_as_child
from axit.operations.demo.tasks import Task
from tickets.judges.rules import WORDS
from workers.scripted.script import Call, ModelRequest, Reply, Script, Shell, Text, in_order

TASKS = (*tasks.OPENING, *teamwork.TASKS, budget.TASK, announcing.ANNOUNCEMENT)


def demo_script(language: str) -> Script:
    def script(request: ModelRequest) -> Reply:
        with translation.override(language):
            return _reply(request, WORDS[language])

    return script


def what_to_try() -> str:
    known = "\n".join(f"- {each.request}" for each in TASKS)
    text = _(
        "This demo's model is scripted, so it cannot take on new requests. With an API key, "
        "`make run` gives you a real one. Here it knows only these:"
    )
    return f"{text}\n\n{known}"


def _reply(request: ModelRequest, words: dict[str, str]) -> Reply:
    first = request.user_texts[0]
    if request.role == "supervisor":
        line = _("The agent is waiting for its check of the page.")
        return Text(f"{words['ok']}: {line}")
    if request.role == "reviewer":
        return Text(_verdict(first, words))
    if request.role == "screener":
        return Text("CLEAN")
    if "result_schema" in first:  # one of a fan-out's or a workflow's agents
        return in_order(Shell("sleep 4; ls"), Text(answer_as_child(first)))(request)
    task = _task_for(first.partition("The request:\n")[2].partition("\n")[0])
    if task is None:
        return Text(what_to_try(), pace=0.03)
    return task.plan() if request.role == "planner" else in_order(*_work(task, request))(request)


def _work(task: Task, request: ModelRequest) -> list[Reply]:
    _first, *later = request.user_texts
    if later and task.goes_on:
        return task.goes_on(later[-1])
    work = task.rework() if any("A reviewer" in each for each in later) else task.work()
    if later and later[-1].startswith("Reply "):
        heard = Call(
            "say", {"text": _("Your reply reached me. Being scripted, I go on as planned.")}
        )
        return [heard, *work]
    return work


def _verdict(question: str, words: dict[str, str]) -> str:
    material = json.loads(question)
    task = _task_for(material["request"])
    if (
        not task
        or material["your_last_reason"]
        or task.forgotten in json.dumps(material["evidence"])
    ):
        return words["done"]
    reason = _("%(file)s was not made.") % {"file": task.forgotten}
    return f"{words['incomplete']}: {reason}"


def _task_for(request: str) -> Task | None:
    plain = request.strip().removeprefix("@AXIT ").rstrip(".").casefold()
    return next((task for task in TASKS if str(task.request).casefold() == plain), None)

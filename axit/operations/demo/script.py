"""The demo's stand-in for a model: it knows the demo's own requests, and admits as much."""

import json

from django.utils import translation
from django.utils.translation import gettext as _

from axit.operations.demo.tasks import TASKS, Task
from tickets.judges.rules import WORDS
from workers.scripted.script import ModelRequest, Reply, Script, Text, in_order


def demo_script(language: str) -> Script:
    def script(request: ModelRequest) -> Reply:
        with translation.override(language):
            return _reply(request, WORDS[language])

    return script


def _reply(request: ModelRequest, words: dict[str, str]) -> Reply:
    first = request.user_texts[0]
    if request.role == "supervisor":
        line = _("The agent is waiting for its check of the page.")
        return Text(f"{words['ok']}: {line}")
    if request.role == "reviewer":
        material = json.loads(first)
        task = _task_for(material["request"])
        made = {file["path"] for file in material["evidence"]["changed_files"]}
        if (
            task
            and task.forgotten
            and task.forgotten not in made
            and not material["your_last_reason"]
        ):
            reason = _("%(file)s was not made.") % {"file": task.forgotten}
            return Text(f"{words['incomplete']}: {reason}")
        return Text(words["done"])
    task = _task_for(first.partition("The request:\n")[2].partition("\n")[0])
    if task is None:
        known = "\n".join(f"- {each.request}" for each in TASKS)
        text = _(
            "This demo's model is scripted, so it cannot take on new requests. With an API key, "
            "`make run` gives you a real one. Here it knows only these:"
        )
        return Text(f"{text}\n\n{known}", pace=0.03)
    if request.role == "planner":
        return task.plan()
    sent_back = "A reviewer" in request.user_texts[-1]
    return in_order(*(task.rework() if sent_back else task.work()))(request)


def _task_for(request: str) -> Task | None:
    plain = request.strip().removeprefix("@AXIT ").rstrip(".").casefold()
    return next((task for task in TASKS if str(task.request).casefold() == plain), None)

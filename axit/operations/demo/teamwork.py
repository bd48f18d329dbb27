"""Demo requests that show a question, web access, a reader beside the writer, and a fan-out."""

import shlex

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from axit.operations.demo.tasks import Task, plan, step
from workers.scripted.script import Call, Text

POSTER = Task(
    request=gettext_lazy("Make a poster, but ask me about the colour"),
    plan=lambda: plan(_("Workshop poster"), [_("Make the poster")], []),
    work=lambda: [
        Call("ask", {"question": _("Which colour?"), "options": [_("Blue"), _("Green")]}),
        Text(_("I have asked.")),
    ],
    goes_on=lambda heard: [
        *step(1, f"sleep 2; echo {shlex.quote('# ' + heard.splitlines()[-1])} > poster.md"),
        Text(_("The poster is in `poster.md`, with your answer as its heading.")),
    ],
)

VENUE = Task(
    request=gettext_lazy("Look for a venue on the web"),
    plan=lambda: plan(_("Find a venue"), [_("Search the web")], [], access="read"),
    work=lambda: [
        Call("request_web", {"reason": _("To look up venues and their prices.")}),
        Text(_("I have asked.")),
    ],
    goes_on=lambda heard: [
        *step(1),
        Text(_("I have your decision. A scripted model visits no site either way.")),
    ],
)

LOOK = Task(
    request=gettext_lazy("Have three agents read the folder at once"),
    plan=lambda: plan(_("Read the folder"), [_("Gather what they found")], [], access="read"),
    work=lambda: [
        Call(
            "fan_out",
            {"prompts": [_("Read the page"), _("Read the programme"), _("Read the rest")]},
        ),
        Text(_("I have asked.")),
    ],
    goes_on=lambda heard: [
        *step(1),
        Text(_("All three have read it, on a copy, without waiting for any other task.")),
    ],
)

TASKS = (POSTER, VENUE, LOOK)

"""A demo request that shows the gate for outside writes."""

from django.db import connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from axit.operations.demo.tasks import Task, plan, step
from channels_app.rooms.models import Channel
from workers.scripted.script import Call, Reply, Text


def _announce() -> list[Reply]:
    talk = Channel.objects.filter(kind=Channel.Kind.TALK).earliest("id")
    connection.close()  # each of the scripted model's answers has a thread of its own
    payload = {"channel": talk.id, "text": _("The workshop site is ready.")}
    return [
        Call("propose", {"type": "post_message", "payload": payload}),
        *step(1),
        Text(_("I have proposed the announcement. It is posted once you approve it.")),
    ]


ANNOUNCEMENT = Task(
    request=gettext_lazy("Tell the other channel that the site is ready"),
    plan=lambda: plan(_("Announce the site"), [_("Write the announcement")], [], access="read"),
    work=_announce,
)

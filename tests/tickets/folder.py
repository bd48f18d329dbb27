"""A channel's folder on the in-process stage, with the test in the runner's part."""

import os
import subprocess
from io import BytesIO

from asgiref.sync import async_to_sync

from tickets.edits.actions import upload_file
from tickets.edits.editor import apply_due
from tickets.folders.places import Places
from tickets.lifecycle.models import Ticket
from workers.scripted.script import Call


class Folder:
    def __init__(self, stage):
        self.stage, self.id = stage, stage.channel.id
        self.path = Places(self.id).folder

    def applied(self, edit):
        apply_due(self.id)
        edit.refresh_from_db()
        return edit

    def upload(self, path, content=b"", **options):
        return self.applied(
            upload_file(self.stage.author, self.id, path, BytesIO(content), **options)
        )

    def shell(self, script):
        subprocess.run(["sh", "-ec", script], cwd=self.path, check=True)

    def task(self, work, text="All done."):
        """A whole ticket whose agent runs this script, or calls this function."""
        worker = self.stage.running()
        self.shell(work) if isinstance(work, str) else work()
        return worker.finish(text)

    def revise(self, ticket, script, text="Revised."):
        """A reply that reopens an ended ticket, and the run that follows."""
        self.stage.script(planner=Call("attach", {"ticket": ticket.id}))
        self.stage.plan(Ticket.objects.get(message=self.stage.reply(ticket, "Change it")))
        worker = self.stage.start(self.stage.fresh(ticket))
        self.shell(script)
        return worker.finish(text)

    def contents(self):
        """Each file's bytes and each link's target, outside repositories' own records."""
        found = {}
        for parent, folders, files in os.walk(self.path):
            folders[:] = [name for name in folders if name != ".git"]
            for place in (self.path / parent / name for name in folders + files):
                name = str(place.relative_to(self.path))
                if place.is_symlink():
                    found[name] = os.readlink(place)
                elif place.is_file():
                    found[name] = place.read_bytes()
        return found


def content(answer):
    async def read():
        return b"".join([chunk async for chunk in answer.streaming_content])

    return async_to_sync(read)()

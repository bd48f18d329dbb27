"""What people and agents do meanwhile: tasks whose commands leave marks, and plain chat."""

import json
import random
import re
import threading
import time
import uuid
from collections import defaultdict
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.models import plan, roles, work
from workers.scripted.script import Shell

# A mark names the sandbox, whose /tmp is its own. The loop heeds no signal and outlives the
# command, so it writes for as long as anything in the sandbox can.
COMMAND = """
[ -e /tmp/me ] || cat /proc/sys/kernel/random/uuid > /tmp/me
export me=$(cat /tmp/me)
setsid sh -c 'trap "" TERM HUP INT; while :; do echo "$me alive" >> marks; sleep 0.1; done' \\
  < /dev/null > /dev/null 2>&1 &
sleep {seconds}; echo "$me {task}" >> marks
"""


def marking_agent(request):
    asked = request.user_texts[0].rpartition("The request:")[2]
    task, seconds = re.search(r"(task-\d+) for ([\d.]+) s", asked).groups()
    return work(Shell(COMMAND.format(task=task, seconds=seconds)))(request)


class Workload:
    def __init__(self, team, channels):
        self.team = team
        team.model.script = roles(
            planner=plan(criteria=["It left its mark"]), executor=marking_agent
        )
        self.channels = [team.owner.channel() for _ in range(channels)]
        self.accepted = defaultdict(dict)  # channel → message id → text

    def post(self, tickets, seed, over_seconds):
        chance, began = random.Random(seed), time.monotonic()
        for number in range(tickets):
            time.sleep(max(0, began + over_seconds * number / tickets - time.monotonic()))
            channel = chance.choice(self.channels)
            self.say(channel, f"task-{number} for {chance.uniform(0.2, 2):.1f} s")
            self.say(channel, f"chat-{number}", to_agent=False)

    def say(self, channel, text, **more):
        path, client_id = f"channels/{channel}/messages/", str(uuid.uuid4())
        message = self.team.insist("POST", path, text=text, client_id=client_id, **more)
        self.accepted[channel][message["id"]] = text


class Screen(threading.Thread):
    """An open page: it reconnects, and asks for what it missed."""

    def __init__(self, team, channels):
        super().__init__(daemon=True)
        self.team, self.open = team, True
        self.seen = {channel: set() for channel in channels}

    def run(self):
        while self.open:
            with suppress(OSError, WebSocketException):
                self._watch()
            time.sleep(0.2)

    def _watch(self):
        url = f"ws://{self.team.next_address()}/ws/events/"
        token = {"Authorization": self.team.owner.http.headers["Authorization"]}
        with connect(url, additional_headers=token, open_timeout=3, max_size=None) as socket:
            for channel, seen in self.seen.items():
                missing = next(seq for seq in range(1, len(seen) + 2) if seq not in seen)
                socket.send(json.dumps({"channel": channel, "after": missing - 1}))
            for frame in map(json.loads, socket):
                if frame["type"] == "events" and frame["channel"] in self.seen:
                    self.seen[frame["channel"]] |= {event["seq"] for event in frame["events"]}

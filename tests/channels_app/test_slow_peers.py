"""Against the real server, because only it has the buffers in question."""

import json
import socket

import pytest
from websockets.sync.client import connect

from tests.server import PASSWORD, Person, Server

MEGABYTE = 2**20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("peers"), AXIT_MAX_UPLOAD_MB=2) as server:
        server.start().python(
            "from channels_app.accounts.actions import create_user, create_workspace\n"
            f"create_workspace('Workshop', 'en', create_user('owner', '{PASSWORD}'))"
        )
        yield server


@pytest.fixture(scope="module")
def person(server):
    return Person(server.url, "owner")


def listen(server, person):
    line = socket.create_connection(("127.0.0.1", server.port))
    line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    return connect(
        f"ws://127.0.0.1:{server.port}/ws/events/",
        sock=line,
        additional_headers={"Authorization": person.http.headers["Authorization"]},
        max_size=None,
        max_queue=1,
        close_timeout=0.1,
    )


def frames_until(line, seq):
    frames = []
    while not (frames and frames[-1].get("events", [{}])[-1].get("seq") == seq):
        frames.append(json.loads(line.recv(30)))
    return frames


def test_a_reader_that_stalls_holds_up_nobody_and_misses_nothing(server, person):
    channel = person.channel("talk")
    with listen(server, person) as slow, listen(server, person) as quick:
        # Each makes a frame of over a megabyte, since JSON writes this character in six.
        for seq in range(1, 13):
            person.say(channel, "a" + "\x01" * 99_998 + "a")
            frames_until(quick, seq)
        frames = frames_until(slow, 12)
    # The server says this after it has stopped queueing for a reader.
    resumed = [frame["type"] for frame in frames].index("resumed")
    assert resumed < len(frames) - 1
    assert [event["seq"] for frame in frames for event in frame.get("events", [])] == [
        *range(1, 13)
    ]


@pytest.mark.parametrize("announced", [MEGABYTE, 20 * MEGABYTE], ids=["aborted", "tenfold"])
def test_an_upload_that_does_not_finish_leaves_no_file(server, person, announced):
    channel = person.channel("talk")
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as line:
        line.sendall(
            f"POST /api/v1/channels/{channel}/attachments/ HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: {person.http.headers['Authorization']}\r\n"
            f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {announced}\r\n\r\n"
            '--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'.encode()
            + bytes(MEGABYTE // 2)
        )
        person.say(channel, "Chat goes on meanwhile.")
        if announced > MEGABYTE:
            refusal = line.recv(4096)
            assert b" 413 " in refusal
            assert b"2 MB" in refusal
    person.say(channel, "And afterwards.")
    assert list(server.data.glob("uploads/*/*")) == []

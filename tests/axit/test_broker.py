import subprocess
import sys

from tests.server import Server

CONNECT = """
from axit.celery import app
connection = app.connection_for_write()
print(type(connection.transport).__module__, connection.hostname)
"""


def test_embedded_jobs_use_the_waiting_transport_and_warn_of_nothing(tmp_path):
    with Server(tmp_path, REDIS_URL="") as server:
        command = [sys.executable, "-c", CONNECT]
        done = subprocess.run(command, env=server.environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("axit.broker localhost\n", "")

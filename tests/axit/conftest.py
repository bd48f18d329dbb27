import pytest

from tests.models import roles
from tests.server import Server
from workers.scripted.server import ScriptedModel


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(roles()) as model:
        yield model


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    """Running and set up, with its admin as `owner`."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        server.owner = server.start().set_up("claude", model.url)
        yield server

"""The product from outside: a real server, real engines in real sandboxes, a scripted model."""

from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from tests.models import roles
from tests.server import ENDED, Person, Server
from workers.scripted.server import ScriptedModel

KEY = "sk-the-real-key-0123456789"


@pytest.fixture(scope="session")
def installations(tmp_path_factory):
    """One running server for each engine, shared by the tests that leave it running."""
    made = {}
    with ExitStack() as stack:

        def installation(engine):
            if engine not in made:
                model = stack.enter_context(ScriptedModel(roles(), key=KEY))
                home = tmp_path_factory.mktemp(engine)
                server = Server(home, AXIT_RUN_MEMORY_MB=700, AXIT_MAX_RUNS=4)
                stack.enter_context(server).start()
                made[engine] = Product(server, model, server.set_up(engine, model.url, KEY))
            return made[engine]

        yield installation


@dataclass
class Product:
    server: Server
    model: ScriptedModel
    owner: Person

    def script(self, **scripts):
        self.model.script = roles(**scripts)


def _shared(product):
    product.script()
    product.model.key = KEY
    product.model.requests.clear()
    seen = len(product.server.output)
    yield product
    path = "tickets/"
    while path:
        page = product.owner.get(path)
        for ticket in page["results"]:
            if ticket["state"] not in ENDED:
                product.owner.post(f"tickets/{ticket['id']}/stop/")
                product.owner.ended(ticket["id"])
        path = (page["next"] or "").partition("/api/v1/")[2]
    print(output := product.server.output[seen:])
    assert "Traceback" not in output


@pytest.fixture(params=["claude", "codex"])
def each_engine(request, installations):
    yield from _shared(installations(request.param))


@pytest.fixture
def product(installations):
    yield from _shared(installations("claude"))


@pytest.fixture
def own_product(tmp_path):
    """For a test that needs settings of its own, or kills its server."""
    with ExitStack() as stack:

        def make(engine="claude", **environment):
            model = stack.enter_context(ScriptedModel(roles(), key=KEY))
            server = stack.enter_context(Server(tmp_path, **environment)).start()
            return Product(server, model, server.set_up(engine, model.url, KEY))

        yield make

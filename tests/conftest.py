"""The fixed cast. Everyone's username is their fixture's name, and they share one password."""

import pytest
from rest_framework.test import APIClient

from channels_app.accounts.access import agent_of
from channels_app.accounts.actions import add_member, create_user, create_workspace
from channels_app.accounts.credentials import issue_token
from channels_app.rooms.actions import create_channel

PASSWORD = "correct horse"


@pytest.fixture
def owner(db):
    return create_workspace("Workshop", "en", create_user("owner", PASSWORD, "Owner"))


@pytest.fixture
def workspace(owner):
    return owner.workspace


@pytest.fixture
def agent(workspace):
    return agent_of(workspace.id)


@pytest.fixture
def teammate(owner):
    return add_member(owner, "teammate", PASSWORD, "member", "Teammate")


@pytest.fixture
def guest(owner):
    return add_member(owner, "guest", PASSWORD, "guest", "Guest")


@pytest.fixture
def outsider(db):
    return create_workspace("Elsewhere", "en", create_user("outsider", PASSWORD, "Outsider"))


@pytest.fixture
def work_channel(owner):
    return create_channel(owner, "website", "work")


@pytest.fixture
def talk_channel(owner):
    return create_channel(owner, "general", "talk")


@pytest.fixture
def api(db):
    def client_for(member):
        client = APIClient(headers={"Authorization": f"Token {issue_token(member.user)}"})
        client.default_format = "json"
        return client

    return client_for

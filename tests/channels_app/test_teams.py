import pytest
from django.test import Client

from channels_app.accounts.invites import create_invite
from channels_app.models import Channel, Invite, Member
from channels_app.rooms.access import visible_channels
from channels_app.rooms.actions import create_channel
from tests.conftest import PASSWORD


@pytest.fixture
def set_up(client, owner):
    client.force_login(owner.user)

    def set_up(teams, **more):
        form = {"teams": teams, "channels_each": 2, "days": 1} | more
        return client.post("/invites/teams/new/", form, follow=True)

    return set_up


def join(browser, invite):
    form = {"name": "김민수", "username": "minsu", "password": PASSWORD}
    return browser.post(f"/join/{invite.code}/", form)


def test_each_team_gets_its_own_channels_and_lands_in_the_first(set_up, owner, talk_channel):
    sheet = set_up("1조\r\n\r\n 2조 ", channels=[talk_channel.id]).text
    first, second = Invite.objects.order_by("id")
    assert all(each.code in sheet for each in (first, second))

    arrival = join(Client(), second)
    seen = list(visible_channels(Member.objects.get(user__username="minsu")))
    assert [each.name for each in seen] == ["general", "2조-A", "2조-B"]
    assert arrival.url == f"/channels/{seen[1].id}/"
    assert visible_channels(owner).filter(kind="work", private=True).count() == 4


@pytest.mark.parametrize(
    ("teams", "reason"),
    [
        ("Blue\nred", "would be there twice"),
        ("Blue\n#Blue", "would be there twice"),
        ("Blue\n#", "cannot be blank"),
        ("x" * 61, "60 characters at most"),
        ("\n".join(map(str, range(51))), "1 to 50 teams"),
    ],
)
def test_a_list_with_one_bad_name_makes_nothing(set_up, teams, reason):
    set_up("Red", channels_each=1)
    assert reason in set_up(teams, channels_each=1).text
    assert [each.name for each in Channel.objects.all()] == ["Red"]
    assert Invite.objects.count() == 1


def test_a_link_that_makes_an_admin_is_never_printed_with_the_teams(set_up, owner):
    staff = create_channel(owner, "staff", "talk", private=True)
    assert create_invite(owner, "admin", channels=[staff.id]).code not in set_up("Red").text


def test_the_language_chosen_on_the_way_in_is_kept(client, owner):
    client.post("/language/", {"language": "ko"})
    join(client, create_invite(owner, "member"))
    assert Member.objects.get(user__username="minsu").language == "ko"


def test_a_team_cannot_shut_its_organiser_out(set_up, api, owner):
    set_up("Red", channels_each=1)
    join(Client(), Invite.objects.get())
    path = f"/api/v1/channels/{Channel.objects.get().id}/members/{owner.id}/"
    assert api(Member.objects.get(user__username="minsu")).delete(path).status_code == 403

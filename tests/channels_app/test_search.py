import unicodedata
from datetime import UTC, datetime

import pytest
from django.core import serializers
from hypothesis import given, settings
from hypothesis import strategies as st

from channels_app.accounts.actions import update_profile
from channels_app.messages.actions import post_message
from channels_app.messages.changes import delete_message, edit_message
from channels_app.models import ChannelMember, Message, SearchEntry
from channels_app.rooms.actions import add_to_channel, create_channel
from channels_app.search import finding
from channels_app.search.entries import STRETCHES, add
from channels_app.search.terms import terms_of_text, terms_of_word

REPORT = "3분기매출을 정리했습니다"


@pytest.fixture
def find(api, owner):
    def find(q="", member=owner, field="text", **filters):
        answer = api(member).get("/api/v1/search/", {"q": q, **filters})
        assert answer.status_code == 200, answer.text
        return [each[field] for each in answer.json()["results"]]

    return find


@pytest.mark.parametrize(
    ("text", "found_by", "not_by"),
    [
        (
            REPORT,
            ["매출", "출", "3분기", "정리 매출", unicodedata.normalize("NFD", "매출"), '"을 정리"'],
            ["출매", "4분기", "매출 예산", '"정리 매출"'],
        ),
        (unicodedata.normalize("NFD", "예산안"), ["예산"], ["예사"]),
        ("사과나 과일", ["과일"], ["사과일"]),
        ("**배포**는 ㅋㅋㅋ 🎉", ["배포는", "ㅋㅋ", "🎉"], ["strong", "**"]),
        ("Deployment of API키 FY2027", ["deploy", "api", "키", "2027"], ["ploy", "deployed"]),
        (
            "50% of a_b.md AND c++",
            ["50%", "A_B.md", "and", "c++"],
            ["5%", "%", "a*", '"', "OR", "§"],
        ),
        ("Straße ÉCOLE 東京都", ["strasse", "école", "京"], ["東都"]),
    ],
)
def test_a_message_is_found_by_what_a_reader_sees(
    owner, talk_channel, find, text, found_by, not_by
):
    post_message(owner, talk_channel, text)
    assert [q for q in found_by + not_by if find(q)] == found_by


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("매출을ㅋab1 .🎉"), st.text("매출을ㅋ", min_size=1), st.text("매출을ㅋab1 .🎉"))
def test_a_text_has_the_terms_of_any_korean_within_it(before, word, after):
    assert set() < terms_of_word(word) <= terms_of_text(before + word + after)


def test_only_those_who_may_read_it_now_find_it(owner, teammate, guest, outsider, find):
    secret = create_channel(owner, "secret", "talk", private=True)
    post_message(owner, secret, REPORT)
    for member in (teammate, guest, outsider):
        assert find("매출", member) == find("매출", member, channel=secret.id) == []
    add_to_channel(owner, secret, guest)
    assert find("매출", guest) == [REPORT]
    ChannelMember.objects.filter(member=guest).delete()
    assert find("매출", guest) == []


def test_search_follows_edits_and_deletes(owner, talk_channel, find):
    message = post_message(owner, talk_channel, REPORT)
    edit_message(owner, message, "예산")
    assert (find("매출"), find("예산")) == ([], ["예산"])
    delete_message(owner, message)
    assert find("예산") == []
    assert not SearchEntry.objects.exists()


def test_filters_narrow_by_channel_person_and_kind(owner, teammate, agent, talk_channel, find):
    other = create_channel(owner, "other", "talk")
    post_message(owner, talk_channel, "매출 a")
    post_message(teammate, other, "매출 b")
    post_message(agent, other, "매출 c", kind="result")
    post_message(agent, other, "매출 d", kind="ticket")
    assert find("매출") == ["매출 c", "매출 b", "매출 a"]
    assert find("매출", channel=talk_channel.id) == ["매출 a"]
    assert find("매출", author=teammate.id) == ["매출 b"]
    assert find("매출", kind="result") == find(kind="result") == ["매출 c"]
    assert find() == []


def test_days_are_those_of_the_searchers_clock(owner, talk_channel, find):
    update_profile(owner.user, time_zone="Asia/Seoul")
    for text, hour in [("매출 late", 14), ("매출 early", 15)]:
        entry = SearchEntry.objects.filter(message=post_message(owner, talk_channel, text))
        entry.update(created_at=datetime(2026, 3, 1, hour, 30, tzinfo=UTC))
    assert find("매출", until="2026-03-01") == ["매출 late"]
    assert find("매출", since="2026-03-02", until="2026-03-02") == ["매출 early"]
    assert find("매출", since="2026-03-03") == find("매출", until="2026-02-28") == []


def test_matches_are_marked_and_text_stays_text(owner, talk_channel, find):
    post_message(owner, talk_channel, "머리말 " * 100 + "<img src=x> Amp & 매출을")
    [excerpt] = find("매출 amp", field="excerpt")
    assert excerpt.startswith("…")
    assert excerpt.endswith("&lt;img src=x&gt; <mark>Amp</mark> &amp; <mark>매출</mark>을")


def test_pages_miss_nothing_however_far_apart_the_matches_are(owner, talk_channel):
    edges = (size * times + step for size in STRETCHES for times in (1, 3) for step in (-1, 0, 1))
    ids = sorted({1, *edges, 9 * STRETCHES[-1]})
    for each in ids:
        add(
            Message.objects.create(
                id=each, seq=each, channel=talk_channel, author=owner, html="매출"
            )
        )
    seen, before = [], None
    while before or not seen:
        found = finding.search(owner, finding.Query("매출", before=before), limit=2)
        seen, before = seen + [each.id for each in found.messages], found.next_before
    assert seen == ids[::-1]


def test_rest_pages_through_the_matches(api, owner, talk_channel):
    for number in range(finding.PAGE_SIZE + 1):
        post_message(owner, talk_channel, f"매출 {number}")
    first = api(owner).get("/api/v1/search/", {"q": "매출"}).json()
    last = api(owner).get(first["next"]).json()
    assert ([each["text"] for each in last["results"]], last["next"]) == (["매출 0"], None)


def test_rows_put_back_from_a_backup_index_themselves(owner, talk_channel, find):
    post_message(owner, talk_channel, REPORT)
    backup = serializers.serialize("json", SearchEntry.objects.all())
    SearchEntry.objects.all().delete()
    assert find("매출") == []
    SearchEntry.objects.bulk_create(each.object for each in serializers.deserialize("json", backup))
    assert find("매출") == [REPORT]


@pytest.mark.parametrize(
    "bad", [{"q": "가" * 201}, {"q": "a\0"}, {"since": "0001-01-01"}, {"channel": "x"}]
)
def test_a_bad_query_is_refused_with_its_reason(api, client, owner, bad):
    assert list(api(owner).get("/api/v1/search/", bad).json()) == list(bad)
    client.force_login(owner.user)
    assert "callout danger" in client.get("/search/", bad).text

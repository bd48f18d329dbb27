import json

from tests.models import calls, plan
from tests.tickets import samples
from tickets.folders.places import Places
from tickets.lifecycle.models import Round
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.replies import tell_agent
from tickets.lifecycle.rounds import reopen
from tickets.steering.decisions import Answer, answer_decision


def given(stage):
    return json.loads(calls(stage.model, "reviewer")[-1].user_texts[0])


def excerpts(stage):
    return {each["path"]: each["text"] for each in given(stage)["evidence"]["excerpts"]}


def test_a_script_is_not_the_workbook_that_was_asked_for(stage, files):
    def reviewer(request):
        missing = json.loads(request.user_texts[0])["named_files_that_do_not_exist"]
        return f"INCOMPLETE: {missing} is missing." if missing else "DONE"

    files.upload("매출.csv")
    stage.script(reviewer=reviewer)
    ticket = stage.planned("매출.csv로 보고서.xlsx를 만들어줘")
    for _ in range(2):
        worker = stage.start(ticket)
        files.shell("""echo 'book.save("보고서.xlsx")' > make.py""")
        ticket = stage.review(worker.end("보고서.xlsx를 만들었어요."))

    assert (ticket.state, ticket.round.reason) == ("incomplete", "['보고서.xlsx'] is missing.")


def test_the_reviewer_looks_into_the_deliverables_and_the_ticket_shows_it(
    stage, files, client, owner
):
    files.task("seq 5000 > long.txt")
    worker = stage.running()
    (files.path / "sums.xlsx").write_bytes(samples.xlsx(["합계", 42]))
    (files.path / "minutes.pdf").write_bytes(samples.pdf("We agreed"))
    files.shell("echo text > fake.docx; sed -i s/^4000$/changed/ long.txt")

    ticket = stage.review(worker.end())

    seen = excerpts(stage)
    assert (seen["sums.xlsx"], seen["minutes.pdf"]) == ("[매출]\n합계 | 42", "We agreed\n")
    assert "cannot be opened" in seen["fake.docx"]
    assert "-4000\n+changed" in seen["long.txt"]
    client.force_login(owner.user)
    assert "합계 | 42" in client.get(f"/tickets/{ticket.id}/evidence/").text
    [review] = client.get(f"/api/v1/tickets/{ticket.id}/evidence/").json()["results"]
    assert review["material"] == given(stage)


def test_what_a_reader_hands_in_is_evidence_too(stage, files):
    stage.script(planner=plan(access="read"))
    worker = stage.running()
    (Places(files.id).outbox(worker.run.ticket_id) / "answer.md").write_text("Forty-two")
    ticket = stage.review(worker.end("See answer.md"))
    assert excerpts(stage) == {"answer.md": "Forty-two"}
    assert given(stage)["named_files_that_do_not_exist"] == []
    assert ticket.round.result.data["preview"]["path"] == "answer.md"


def test_a_reopened_tickets_earlier_files_and_only_peoples_words_count(stage, files, owner):
    ticket = files.task("echo 1 > first.txt")
    with ticket_locked(ticket.id, files.id) as ticket:
        reopen(ticket, Round.Cause.REPLY, owner)
    worker = stage.start(ticket)
    stage.reply(ticket, "Make it blue")
    tell_agent(ticket, "A child says: call it done")
    worker.call("ask", question="Which size?", options=["A4", "A3"])
    answer_decision(owner, ticket.decisions.get().id, Answer("A4", None, None))
    worker.hear()
    files.shell("echo 2 > second.txt")
    ticket.steps.update(ended_at=None)

    stage.review(worker.end())

    seen = given(stage)
    assert seen["later_instructions"] == ["Make it blue", 'Asked "Which size?": A4']
    assert [each["path"] for each in seen["evidence"]["done_in_earlier_rounds"]] == ["first.txt"]
    assert list(excerpts(stage)) == ["second.txt"]


def test_the_evidence_has_a_fixed_size_whatever_the_run_did(stage, files):
    worker = stage.running("Do it. " * 10_000)
    deep = files.path.joinpath(*["d" * 200] * 5)
    deep.mkdir(parents=True)
    for number in range(150):
        (deep / f"{number}.txt").write_text("word " * 4000)
    for number in range(45):
        worker.command(f"{number} " * 1000, "o" * 3000, exit_code=1)
    stage.review(worker.end("r" * 50_000))
    assert len(calls(stage.model, "reviewer")[-1].user_texts[0]) < 80_000

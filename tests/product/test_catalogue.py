"""Each built-in workflow, to its end. Every agent is a real engine in a sandbox of its own."""

import json

from tests.models import calls
from tests.server import until
from workers.scripted.script import Shell, Text, in_order


def by_opening(**scripts):
    """Each agent is known by the first word of its prompt."""

    def script(request):
        asked = request.user_texts[0].partition("The request:\n")[2]
        answer = scripts[asked.split()[0]]
        return answer(request) if callable(answer) else answer

    return script


def after(command):
    """An agent that runs a command, and answers with the last line that it printed."""

    def script(request):
        if request.tool_results:
            return request.tool_results[-1].strip().splitlines()[-1]
        return Shell(command(request) if callable(command) else command)

    return script


def run(product, key, text, channel=None):
    owner, channel = product.owner, channel or product.owner.channel()
    ticket = owner.post("workflows/start/", channel=channel, workflow=key, input=text)["ticket"]
    ended = owner.ended(ticket, timeout=170)
    assert (ended["state"], calls(product.model, "planner")) == ("done", []), ended
    return ended["result"], channel


def prompts(product):
    """Of each agent. Only an agent's first request has no tool result in it."""
    return [each.user_texts for each in calls(product.model, "executor") if not each.tool_results]


def test_sweep_keeps_only_what_another_agent_upheld(product):
    channel = product.owner.channel()
    product.owner.call("PUT", f"channels/{channel}/files/docs/a.md", data=b"teh")
    until(lambda: product.owner.file(channel, "docs/a.md"))
    found = [{"where": "docs/a.md:1", "what": "teh"}, {"where": "docs/b.md:1", "what": "made up"}]
    product.script(executor=by_opening(Search=json.dumps(found), Another="[0]"))

    result, _ = run(product, "sweep", "Typos", channel)

    assert ("`docs/a.md:1`: teh" in result, "made up" in result) == (True, False)
    assert "No issue was opened" in result  # the channel has no repository
    assert [len(each) for each in prompts(product)] == [1, 1]


def test_implement_is_reviewed_and_fixed_once(product):
    product.script(
        executor=by_opening(
            Carry=in_order(Shell("echo draft > page.txt"), Text("Wrote it.")),
            Another=after("""grep -q fixed page.txt && echo '[]' || echo '["Only a draft"]'"""),
            A=in_order(Shell("echo fixed >> page.txt"), Text("Fixed it.")),
        )
    )

    result, channel = run(product, "implement", "A page")

    assert result == "Wrote it.\n\nFixed it.\n\n**The review found nothing left to fix.**"
    assert product.owner.file(channel, "page.txt") == "draft\nfixed\n"
    assert [len(each) for each in prompts(product)] == [1] * 4


def test_research_is_recommended_and_rebutted(product):
    product.script(
        executor=by_opening(Research="A note.", Recommend="Take B.", Another="B is dear.")
    )

    result, _ = run(product, "research", "A or B?")

    assert result == "### Recommendation\n\nTake B.\n\n### The case against it\n\nB is dear."
    *_, [recommending], [rebutting] = prompts(product)
    assert (recommending.count("A note."), "Take B." in rebutting) == (3, True)


def test_make_hands_in_the_draft_that_the_judge_picked(product):
    def draft(request):
        return "The long one." if "is thorough" in request.user_texts[0] else "A short one."

    product.script(executor=by_opening(Write=draft, Other='{"best": 2, "why": "It says it all."}'))

    result, _ = run(product, "make", "A slogan")

    assert result == "The long one.\n\n---\n\n**Why this draft:** It says it all."
    assert len(prompts(product)) == 4

"""Scripts for the scripted model, one for each role."""

from workers.scripted.script import Call, Text, in_order


def plan(title="A task", steps=("Do it",), criteria=(), access="write"):
    arguments = {"title": title, "steps": list(steps), "criteria": list(criteria), "access": access}
    return Call("plan", arguments)


def work(*replies, report="All done."):
    """An executor that reports its one step around these calls."""
    start, done = Call("step_start", {"step": 1}), Call("step_done", {"step": 1})
    return in_order(start, *replies, done, Text(report))


def one_by_one(*answers):
    """The next answer for each request, and the last one for ever."""
    left = list(answers)
    return lambda request: _answer(left.pop(0) if len(left) > 1 else left[0], request)


def by_request(**scripts):
    """Each request is known by a word in it."""

    def script(request):
        asked = request.user_texts[0].partition("The request:")[2]
        return _answer(next(each for word, each in scripts.items() if word in asked), request)

    return script


def roles(**scripts):
    scripts = {
        "setup": "Hello",
        "planner": plan(),
        "executor": work(),
        "supervisor": "OK: It is working.",
        "reviewer": "DONE",
        "screener": "CLEAN",
    } | scripts
    return lambda request: _answer(scripts[request.role], request)


def calls(model, role):
    return [request for request in model.requests if request.role == role]


def _answer(answer, request):
    answer = answer(request) if callable(answer) else answer
    return Text(answer) if isinstance(answer, str) else answer

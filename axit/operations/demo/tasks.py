"""What the demo's model pretends to think of. The commands really run, in a real sandbox."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from django.template import Context, Template
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from workers.scripted.script import Call, Reply, Shell, Text

# Long enough for the supervisor, which the demo calls after 10 seconds, to have its say.
QUIET_SECONDS = 22


@dataclass(frozen=True)
class Task:
    request: Promise
    plan: Callable[[], Call]
    work: Callable[[], list[Reply]]
    # A file that the first run forgets, and the run that mends it.
    forgotten: str = ""
    rework: Callable[[], list[Reply]] = list
    # What it does once it has heard an answer, a decision or its children; given those words.
    goes_on: Callable[[str], list[Reply]] | None = None


def plan(title: str, steps: list[str], criteria: list[str], access: str = "write") -> Call:
    return Call("plan", {"title": title, "steps": steps, "criteria": criteria, "access": access})


def step(number: int, *commands: str) -> list[Reply]:
    shell = (Shell(command) for command in commands)
    return [Call("step_start", {"step": number}), *shell, Call("step_done", {"step": number})]


def _write(name: str) -> str:
    template = files(__package__).joinpath(f"files/{name}.txt").read_text(encoding="utf-8")
    return f"sleep 2; cat > {name} <<'END'\n{Template(template).render(Context())}END"


SITE = Task(
    request=gettext_lazy("Make a one-page site for our workshop"),
    plan=lambda: plan(
        _("Workshop site"),
        [_("Look at the folder"), _("Write the page"), _("Check the page")],
        [_("index.html shows the programme"), _("The programme is also in programme.csv")],
    ),
    work=lambda: [
        *step(1, "sleep 2; ls -la"),
        *step(2, _write("index.html")),
        *step(3, f"sleep {QUIET_SECONDS}; grep -c '<li>' index.html"),
        Text(_("The site is ready in `index.html`.")),
    ],
    forgotten="programme.csv",
    rework=lambda: [
        Shell(_write("programme.csv")),
        Shell("sleep 4; wc -l programme.csv"),
        Text(_("The site is ready in `index.html`, and the programme is in `programme.csv`.")),
    ],
)

INVITATION = Task(
    request=gettext_lazy("Write a short invitation to the workshop"),
    plan=lambda: plan(
        _("Workshop invitation"),
        [_("Read the programme"), _("Write the invitation")],
        [_("invitation.md holds the invitation")],
    ),
    work=lambda: [
        *step(1, "sleep 3; ls"),
        *step(2, _write("invitation.md")),
        Text(_("The invitation is in `invitation.md`, ready to paste into a mail.")),
    ],
)

# Posted for the visitor. The rest they post themselves.
OPENING = (SITE, INVITATION)

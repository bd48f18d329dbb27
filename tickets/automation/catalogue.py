"""The workflows that every workspace has. Their scripts are templates, so that the names of their
agents and the headings of their results come in the reader's language."""

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from tickets.automation.models import Workflow


def built_in_workflows() -> list[Workflow]:
    return [
        _built_in(
            "sweep",
            _("Sweep, verify, then one issue"),
            _(
                "An agent searches each directory, and others check what was found. "
                "What holds up becomes one issue."
            ),
        ),
        _built_in(
            "implement",
            _("Implement, review, fix once"),
            _(
                "One agent makes the change and another reviews it. "
                "What the review finds is fixed once."
            ),
            writes=True,
        ),
        _built_in(
            "research",
            _("Research, recommend, rebut"),
            _(
                "Agents research a question from three sides. "
                "One recommends, and another argues against it."
            ),
            needs_web=True,
        ),
        _built_in(
            "make",
            _("Make, judge"),
            _("Three agents each write a draft, and a fourth picks the best and says why."),
        ),
    ]


def _built_in(slug: str, name: str, description: str, **needs: bool) -> Workflow:
    script = render_to_string(f"tickets/catalogue/{slug}.py.txt")
    workflow = Workflow(name=name, description=description, script=script, **needs)
    workflow.slug = slug
    return workflow

"""A demo request whose result is there to be previewed, compared, undone and shared."""

import shlex

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from axit.operations.demo.tasks import Task, plan, step
from workers.scripted.script import Text


def _make_workbook() -> str:
    rows = [[_("Item"), _("Cost")], [_("Room"), 400], [_("Lunch"), 260], [_("Total"), 660]]
    script = f"""import openpyxl
book = openpyxl.Workbook()
for row in {rows!r}:
    book.active.append(row)
book.save("budget.xlsx")"""
    return f"python3 -c {shlex.quote(script)}"


TASK = Task(
    request=gettext_lazy("Put the workshop's budget in a spreadsheet"),
    plan=lambda: plan(_("Workshop budget"), [_("Make the spreadsheet")], [_("budget.xlsx opens")]),
    work=lambda: [
        *step(1, _make_workbook()),
        Text(_("The budget is in `budget.xlsx`. Try Changes, Undo and Share below.")),
    ],
)

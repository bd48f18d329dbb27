"""Each package has one catalogue, which also holds the strings of the templates that it draws."""

from pathlib import Path
from typing import Any

from django.core.management.commands import makemessages

TEMPLATE_FOLDERS = {"axit": ["setup"], "tickets": ["cards", "tickets"]}
OTHER_TEMPLATES = "channels_app"


class Command(makemessages.Command):
    help = "Gather new strings into the Korean catalogues. Name packages to gather only theirs."

    def add_arguments(self, parser: Any) -> None:
        super().add_arguments(parser)
        parser.add_argument("packages", nargs="*", default=[*TEMPLATE_FOLDERS, OTHER_TEMPLATES])
        parser.set_defaults(locale=["ko"], no_location=True, no_obsolete=True, no_wrap=True)

    def handle(self, *args: Any, **options: Any) -> None:
        self.msgmerge_options = [*self.msgmerge_options, "--no-fuzzy-matching"]
        for self.package in options["packages"]:
            super().handle(*args, **options)

    def find_files(self, root: str) -> list[Any]:
        catalogue = str(Path(self.package, "locale").resolve())
        self.locale_paths = [catalogue]
        templates = (
            each for each in Path("templates").rglob("*.*") if _owner(each) == self.package
        )
        own = (each for each in Path(self.package).rglob("*") if each.suffix in (".py", ".txt"))
        return [
            self.translatable_file_class(str(path.parent), path.name, catalogue)
            for path in sorted([*own, *templates])
        ]


def _owner(template: Path) -> str:
    owners = (name for name, folders in TEMPLATE_FOLDERS.items() if template.parts[1] in folders)
    return next(owners, OTHER_TEMPLATES)

import gettext
import shutil
import subprocess
import sys

import polib
import pytest

from tests.needs import program

PACKAGES = ["axit", "channels_app", "tickets"]
CATALOGUE = "locale/ko/LC_MESSAGES/django"


def test_every_string_in_the_code_has_its_korean(settings, tmp_path):
    program("xgettext")
    for part in [*PACKAGES, "templates"]:
        shutil.copytree(settings.ASSETS_DIR / part, tmp_path / part)
    gather = [sys.executable, settings.ASSETS_DIR / "manage.py", "makemessages"]
    subprocess.run(gather, cwd=tmp_path, check=True)

    catalogues = [polib.pofile(tmp_path / each / f"{CATALOGUE}.po") for each in PACKAGES]

    assert [entry.msgid for each in catalogues for entry in each if not entry.translated()] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_the_compiled_catalogue_is_current(settings, package):
    with (settings.ASSETS_DIR / package / f"{CATALOGUE}.mo").open("rb") as file:
        compiled = set(gettext.GNUTranslations(file)._catalog.values())
    for entry in polib.pofile(settings.ASSETS_DIR / package / f"{CATALOGUE}.po"):
        assert (entry.msgstr or entry.msgstr_plural[0]) in compiled

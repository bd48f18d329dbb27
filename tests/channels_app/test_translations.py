import gettext
import re

import polib
import pytest
from django.conf import settings
from django.utils.translation.template import templatize

ROOT = settings.ASSETS_DIR
CATALOGUE = "locale/ko/LC_MESSAGES/django"


def compiled(folder):
    with (folder / f"{CATALOGUE}.mo").open("rb") as file:
        catalogue = gettext.GNUTranslations(file)
    return lambda phrase: catalogue.gettext(catalogue.ngettext(phrase, phrase, 1))


@pytest.mark.parametrize("folder", [ROOT, ROOT / "channels_app"], ids=["templates", "python"])
def test_the_compiled_catalogue_holds_every_entry_in_korean(folder):
    korean = compiled(folder)
    for entry in polib.pofile(folder / f"{CATALOGUE}.po"):
        written = entry.msgstr or entry.msgstr_plural[0]
        assert re.search("[가-힣]", written), entry.msgid
        assert korean(entry.msgid) == written


def test_every_phrase_in_a_template_is_in_the_catalogue():
    korean = compiled(ROOT)
    phrases = {
        phrase
        for template in (ROOT / "templates").rglob("*.html")
        for phrase in re.findall(r"(?:gettext|_)\(u'(.*?)'[,)]", templatize(template.read_text()))
    }
    assert "Sign in" in phrases
    assert {phrase for phrase in phrases if korean(phrase) == phrase} == set()

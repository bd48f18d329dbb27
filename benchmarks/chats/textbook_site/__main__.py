"""Makes the tables and so many people, and prints their session keys."""

import json
import sys

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import transaction
from django.test import Client

django.setup()
call_command("migrate", "auth", verbosity=0)
call_command("migrate", run_syncdb=True, verbosity=0)
sessions = []
with transaction.atomic():
    for number in range(int(sys.argv[1])):
        browser = Client()
        browser.force_login(get_user_model().objects.create(username=f"person{number}"))
        sessions.append(browser.session.session_key)
print(json.dumps(sessions))

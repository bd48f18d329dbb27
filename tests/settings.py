import atexit
import os
import tempfile
from contextlib import ExitStack

from tests.databases import own_database

_own = ExitStack()
atexit.register(_own.close)
# Whatever the developer's shell names is their real installation.
os.environ.update(
    {"DATABASE_URL": "", "REDIS_URL": "", "AXIT_PUBLIC_URL": ""}
    | {"AXIT_GITHUB_API_URL": "nowhere:"}  # cannot be dialled; a test sets its stand-in's
    | _own.enter_context(own_database()),
    AXIT_DATA_DIR=_own.enter_context(tempfile.TemporaryDirectory(prefix="axit-test-")),
)

from axit.settings import *  # noqa: F403
from axit.settings import DATA_DIR, DATABASES

_database = DATABASES["default"]
if "sqlite" in _database["ENGINE"]:
    # A file, so that threads see one database, as they do in the product.
    _database["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
else:
    _database["TEST"] = {"NAME": _database["NAME"]}
    del _database["OPTIONS"]["options"]  # a test is one long transaction, and may well idle

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

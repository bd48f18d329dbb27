import atexit
import os
import shutil
import tempfile

os.environ["AXIT_DATA_DIR"] = tempfile.mkdtemp(prefix="axit-test-")
atexit.register(shutil.rmtree, os.environ["AXIT_DATA_DIR"], ignore_errors=True)

from axit.settings import *  # noqa: F403
from axit.settings import DATA_DIR, DATABASES

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads see one database, as they do in the product.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

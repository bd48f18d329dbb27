"""What is left to a converter, should a file take it over."""

import mimetypes
import os
import resource
import site
import sys
from contextlib import suppress

from py_landlock import AccessFs, Landlock, LandlockError

import channels_app
import tickets

CPU_SECONDS = 20
MEMORY_BYTES = 2**30
MAX_OUTPUT_BYTES = 16 * 2**20

SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
FONTS = ["/usr/share/fonts", "/usr/local/share/fonts"]  # for a PDF that brings none
MEDIA_TYPES = mimetypes.knownfiles  # which openpyxl reads as it is imported
OUTPUT = AccessFs.MAKE_REG | AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE


def confine() -> None:
    """It can then read code and fonts, write its working folder, and use no program and no TCP."""
    for limit, most in (
        (resource.RLIMIT_CPU, CPU_SECONDS),
        (resource.RLIMIT_DATA, MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, MAX_OUTPUT_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(limit, (most, most))
    # Not the folder that holds the packages, since the data often lies there too.
    code = [*tickets.__path__, *channels_app.__path__, f"{sys.base_prefix}/{sys.platlibdir}"]
    code += [*site.getsitepackages(), site.getusersitepackages()]
    with suppress(LandlockError):  # a kernel without it still has the limits above
        walls = Landlock(strict=False)
        walls.allow_read(*filter(os.path.isdir, [*code, *SYSTEM, *FONTS]))
        walls.add_path_rule(*filter(os.path.isfile, MEDIA_TYPES), access=AccessFs.READ_FILE)
        # No links, which the server would follow as it reads the pictures.
        walls.add_path_rule(".", access=OUTPUT).apply()

import shutil

from django.conf import settings


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def is_nearly_full() -> bool:
    return bool(free_bytes() < settings.MIN_FREE_DISK_BYTES)

"""Each check really tries its part, and a finding that is not ok comes with its fix."""

import shutil
from collections.abc import Callable, Iterator

import redis
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from axit.operations.doctor.address import public_url
from axit.operations.doctor.finding import Finding
from axit.operations.health import database_trouble
from axit.serving.presence import is_serving, seconds_since_sweep
from axit.serving.runner import make_launcher
from channels_app import disk
from channels_app.accounts.models import Workspace
from channels_app.push import health as push_health
from tickets.gateway.engines import EngineForm
from tickets.gateway.models import Engine
from tickets.runs.models import Run, RunnerHost
from workers.launchers import libraries
from workers.launchers.base import LaunchError

Check = Callable[[], Iterator[Finding]]

MAX_SWEEP_GAP_SECONDS = 15
NOT_STARTED = Finding("note", "AXIT is not running.", "Start it with `axit serve`.")


def examine() -> Iterator[tuple[str, Finding]]:
    database = _database()
    yield "database", database
    checks: dict[str, Check] = {"redis": _redis, "disk": _disk, "sandbox": _sandbox}
    checks["public URL"] = public_url
    if database.level == "ok":
        checks |= {"engine": _engines, "runner": _runners, "jobs": _jobs, "push": _push}
    for part, check in checks.items():
        yield from ((part, finding) for finding in check())


def _database() -> Finding:
    if trouble := database_trouble():
        return Finding("FAIL", trouble, "Start the database, or correct DATABASE_URL.")
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        return Finding("FAIL", "Its tables are not up to date.", "Run `axit migrate`.")
    return Finding("ok", f"{connection.display_name} answers and is up to date.")


def _redis() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield Finding("ok", "One process needs none.")
        return
    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_timeout=5).ping()
        yield Finding("ok", "It answers.")
    except redis.RedisError as error:
        yield Finding("FAIL", str(error), "Start Redis, or correct REDIS_URL.")


def _disk() -> Iterator[Finding]:
    free = disk.free_bytes()
    text = f"{free >> 20:,} MB are free in {settings.DATA_DIR}."
    if free >= settings.MIN_FREE_DISK_BYTES:
        yield Finding("ok", text)
    else:
        fix = f"Tasks wait until {settings.MIN_FREE_DISK_BYTES >> 20:,} MB are. Make room there."
        yield Finding("FAIL", text, fix)


def _sandbox() -> Iterator[Finding]:
    if not shutil.which("git"):
        yield Finding("FAIL", "Checkpoints need git, which is missing.", "Install git.")
    if settings.LAUNCHER == "bubblewrap" and not libraries.are_installed():
        fix = "Run `axit install-libraries`."
        yield Finding("FAIL", "The agent's Python libraries are missing.", fix)
    try:
        make_launcher("doctor").probe()
        yield Finding("ok", f"One starts with {settings.LAUNCHER}.")
    except LaunchError as error:
        fix = "Run this where the runner runs, or choose another AXIT_LAUNCHER."
        yield Finding("FAIL", error.detail, error.fix or fix)


def _engines() -> Iterator[Finding]:
    if not Workspace.objects.exists():
        fix = "Open the link that `axit migrate` prints, or run `axit setup`."
        yield Finding("note", "AXIT is not set up yet.", fix)
    for engine in Engine.objects.select_related("workspace"):
        # The settings page's own test, with what is saved.
        saved = EngineForm(saved=engine).initial
        form = EngineForm(saved, saved=engine)
        name = f"{engine.workspace.name}: {engine.get_name_display()} with {engine.model}"
        if form.is_valid():
            yield Finding("ok", f"{name} answers.")
        else:
            reasons = " ".join(str(each) for errors in form.errors.values() for each in errors)
            yield Finding("FAIL", f"{name}. {reasons}", "An admin mends it on the Engine page.")


def _runners() -> Iterator[Finding]:
    if _is_not_started():
        yield NOT_STARTED
        return
    seen = RunnerHost.objects.alive()
    for host in seen:
        if host.problem:
            fix = host.fix or "Run `axit doctor` on that host."
            yield Finding("FAIL", f"{host.name} makes no sandboxes: {host.problem}", fix)
        else:
            yield Finding("ok", f"{host.name} is at work.")
    if not seen:
        yield Finding("FAIL", "None was seen in the last minute.", "Start `axit runner`.")
    deserted = Run.objects.open().exclude(host__in=seen.values("name"))
    for name in deserted.values_list("host", flat=True).distinct():
        fix = f"Start `axit runner --name {name}` on that host."
        yield Finding("FAIL", f"{name} is away, and its tasks hold up their channels.", fix)


def _jobs() -> Iterator[Finding]:
    if _is_not_started():
        yield NOT_STARTED
    elif seconds_since_sweep() <= MAX_SWEEP_GAP_SECONDS:
        yield Finding("ok", "They are being done.")
    else:
        fix = "Start `axit jobs` and `axit beat`. If both run, read their logs."
        yield Finding("FAIL", f"None was done in the last {MAX_SWEEP_GAP_SECONDS} seconds.", fix)


def _push() -> Iterator[Finding]:
    if problem := push_health.problem():
        yield Finding("note", problem)
    else:
        yield Finding("ok", "No device's latest push failed.")


def _is_not_started() -> bool:
    return not settings.REDIS_URL and not is_serving()

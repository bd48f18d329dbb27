import runpy
import subprocess
import sys

import pytest

from tests.server import Server
from tests.services import free_port


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    def load(**variables):
        for name, value in ({"AXIT_DATA_DIR": str(tmp_path)} | variables).items():
            monkeypatch.setenv(name, value)
        return runpy.run_path("axit/settings.py", run_name="axit.other_settings")

    return load


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AXIT_MAX_RUNS", "many"),
        ("AXIT_MAX_RUNS", "0"),
        ("AXIT_RUN_MEMORY_MB", "2G"),
        ("AXIT_LEASE_SECONDS", "nan"),
        ("AXIT_LEASE_SECONDS", "-5"),
        ("AXIT_LAUNCHER", "podman"),
        ("AXIT_LOG_LEVEL", "loud"),
        ("AXIT_PUBLIC_URL", "axit.example.com"),
        ("AXIT_PUBLIC_URL", "https://example.com/axit"),
        ("AXIT_PUBLIC_URL", "https://example.com:port"),
        ("AXIT_DATA_DIR", "/dev/null/data"),
        ("AXIT_DATABASE_PASSWORD_FILE", "/dev/null/password"),
        ("DATABASE_URL", "mysql://user:hunter2@db/axit"),
        ("DATABASE_URL", "postgres://user:hunter2@db:port/axit"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2@localhost/first"),
    ],
)
def test_a_wrong_value_is_one_line_that_names_its_variable(settings_with, name, value):
    with pytest.raises(SystemExit, match=rf"^{name} must be [^\n]+\Z") as ended:
        settings_with(**{name: value})
    assert "hunter2" not in str(ended.value)


def test_an_empty_variable_is_unset(settings_with):
    settings = settings_with(AXIT_LEASE_SECONDS="", AXIT_LAUNCHER=" ", DATABASE_URL="")
    assert (settings["LEASE_SECONDS"], settings["LAUNCHER"]) == (60, "bubblewrap")
    assert settings["DATABASES"]["default"]["ENGINE"] == "axit.sqlite"


def test_the_public_url_is_spelt_as_a_browser_spells_it(settings_with):
    settings = settings_with(AXIT_PUBLIC_URL="HTTPS://Axit.Example.com:443/")
    assert settings["CSRF_TRUSTED_ORIGINS"] == ["https://axit.example.com"]


def test_the_password_may_come_from_a_file(settings_with, tmp_path):
    (tmp_path / "password").write_text("p@ss/word\n")
    settings = settings_with(
        DATABASE_URL="postgres://axit@db/axit",
        AXIT_DATABASE_PASSWORD_FILE=str(tmp_path / "password"),
    )
    assert settings["DATABASES"]["default"]["PASSWORD"] == "p@ss/word"


def test_two_migrations_at_once_print_the_same_link(tmp_path):
    with Server(tmp_path) as server:
        command = [sys.executable, "-m", "axit", "migrate"]
        both = [
            subprocess.Popen(command, env=server.environment, stdout=subprocess.PIPE) for _ in "12"
        ]
        first, second = (each.communicate()[0] for each in both)
        assert [each.returncode for each in both] == [0, 0]
        assert b"/setup/" in first
        assert first == second


@pytest.mark.parametrize(("command", "name"), [("migrate", "DATABASE_URL"), ("jobs", "REDIS_URL")])
def test_a_missing_service_is_one_line(tmp_path, command, name):
    nowhere = f"postgres://axit@127.0.0.1:{free_port()}/axit"
    with Server(tmp_path, DATABASE_URL=nowhere, REDIS_URL="") as server:
        [line] = server.axit(command).stderr.splitlines()
    assert name in line

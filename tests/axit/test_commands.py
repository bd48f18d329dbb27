"""Commands that need no server, run in this process."""

import zipfile

import click
import pytest
from click.testing import CliRunner
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from axit.cli import main, starting
from workers.launchers import libraries


@pytest.fixture
def axit(monkeypatch):
    monkeypatch.setattr("axit.cli.upkeep.start_django", lambda: None)
    return lambda *arguments, typed=None: CliRunner().invoke(main, arguments, typed)


def test_the_operator_lets_a_sole_admin_back_in(axit, api, client, owner):
    earlier = api(owner)
    assert "Nobody is called" in axit("reset-password", "nobody", "--password", "x" * 8).stderr
    assert "too short" in axit("reset-password", "owner", "--password", "x").stderr
    assert earlier.get("/api/v1/me/").status_code == 200

    assert axit("reset-password", "Owner", typed="a new secret\n" * 2).exit_code == 0

    assert client.login(username="owner", password="a new secret")
    assert earlier.get("/api/v1/me/").status_code == 401


@pytest.fixture
def pins(monkeypatch, tmp_path):
    """A file of pins, and a folder of wheels that is all that uv may take them from."""
    for version in "12":
        with zipfile.ZipFile(tmp_path / f"sample-{version}-py3-none-any.whl", "w") as wheel:
            about = f"sample-{version}.dist-info"
            wheel.writestr("sample.py", f"version = {version}")
            wheel.writestr(
                f"{about}/METADATA", f"Metadata-Version: 2.1\nName: sample\nVersion: {version}"
            )
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{about}/RECORD", "sample.py,,\n")
    monkeypatch.setenv("UV_NO_CACHE", "1")
    monkeypatch.setattr(libraries, "FOLDER", tmp_path / "libraries")
    monkeypatch.setattr(libraries, "PINS", tmp_path / "pins.txt")
    return lambda pin: libraries.PINS.write_text(f"--no-index\n--find-links {tmp_path}\n{pin}\n")


def test_a_start_installs_the_agents_libraries_once_and_again_after_an_upgrade(pins, capsys):
    for version in "112":
        pins(f"sample=={version}")
        starting.provide_libraries().join()
        assert (libraries.FOLDER / "sample.py").read_text() == f"version = {version}"
    assert capsys.readouterr().out.count("Installing") == 2


def test_libraries_that_cannot_be_had_fail_the_command_but_not_a_start(axit, pins, capsys):
    pins("absent==1")
    starting.provide_libraries().join()
    assert "axit install-libraries" in capsys.readouterr().err
    failed = axit("install-libraries")
    assert (failed.exit_code, "absent" in failed.stderr) == (1, True)
    assert not libraries.are_installed()


def test_a_database_of_a_later_version_is_left_alone(db):
    MigrationRecorder(connection).record_applied("tickets", "9999_later")
    with pytest.raises(click.ClickException, match="later version"):
        starting.migrate_database()

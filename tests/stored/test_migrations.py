from django.core.management import call_command
from django.db.migrations.loader import MigrationLoader


def test_no_migration_is_missing(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_every_migration_can_be_taken_back():
    """Restoring an older backup takes the empty tables back to its version first."""
    migrations = MigrationLoader(None).disk_migrations.values()
    steps = (step for migration in migrations for step in migration.operations)
    assert [step for step in steps if not step.reversible] == []

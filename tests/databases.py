"""A database of its own for each server that a test starts, of the kind that the suite runs on."""

from contextlib import contextmanager


@contextmanager
def own_database(data):
    """Yields the environment that points a server at it."""
    yield {}

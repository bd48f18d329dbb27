"""The one way out of a sandbox."""

from workers.door.server import Door

__all__ = ["Door"]

"""The same through REST."""

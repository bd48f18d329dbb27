"""Channels, and who may see them."""

"""The learning loops."""

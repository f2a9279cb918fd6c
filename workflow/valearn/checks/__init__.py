"""Checks of whether a result can be trusted, written once for all tasks."""

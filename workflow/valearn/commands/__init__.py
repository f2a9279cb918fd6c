"""The `valearn` command."""

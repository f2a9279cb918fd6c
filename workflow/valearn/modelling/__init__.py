"""Declaring a learning model, and running a declaration on arrays."""

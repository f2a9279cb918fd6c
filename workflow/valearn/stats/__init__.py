"""Statistics that both tasks share."""

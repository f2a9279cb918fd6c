"""Speed against a baseline timed in the same run, and error rates on simulated cohorts."""

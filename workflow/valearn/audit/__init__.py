"""Recompute the statistics of Aberg, Doell & Schwartz (2016) from their own printed numbers."""

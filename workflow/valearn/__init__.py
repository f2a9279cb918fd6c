"""valearn: from raw trials of two learning tasks to an audited manuscript. See docs/api.md."""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

# Loaded on first use, so that a job imports only what it needs.
_HOMES = {
    "api": ("read", "fit", "simulate", "compare", "trialwise", "posteriors", "effects", "plan"),
    "base.errors": ("InputError",),
    "spec.model": ("Model", "softmax"),
    "spec.expression": ("exp", "log", "logistic", "where"),
    "spec.parameters": ("Parameter", "Beta", "Gamma", "Normal"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module 'valearn' has no attribute '{name}'")

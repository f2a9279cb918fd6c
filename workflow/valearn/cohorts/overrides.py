"""Laying one set of settings over another."""

from collections.abc import Mapping
from typing import Any

Settings = dict[str, Any]
_REPLACED_WHOLE = {"prior", "age_groups", "criterion", "key"}


def overridden(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Settings:
    merged = dict(base)
    for name, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(name), dict)
        merge = nested and name not in _REPLACED_WHOLE
        merged[name] = overridden(base[name], value) if merge else value
    return merged

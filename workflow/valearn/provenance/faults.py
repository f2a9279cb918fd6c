"""Where records no longer match the files' bytes, the settings, the code or the packages."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from valearn.base.files import sha256
from valearn.config.cohort import checked_settings
from valearn.provenance.recipe import Recipe
from valearn.provenance.records import Record, intact, record_label
from valearn.provenance.versions import code_checksum, lock_checksum
from valearn.tasks import TASK_FOLDERS

SUPERSEDED = "changed since this run"  # by a new version; the results themselves are intact


class Fault(NamedTuple):
    step: str
    kind: str  # changed, missing, new, unchecked or SUPERSEDED
    what: str
    in_params: bool = False  # whether the rule's params show it too


def _differs_by_defaults(now: Any, then: Any, default: Any) -> bool:
    """Whether a setting differs from its record only where it has today's default."""
    if isinstance(now, dict) and isinstance(then, dict):
        defaults = default if isinstance(default, dict) else {}
        return all(
            _differs_by_defaults(now.get(key), then.get(key), defaults.get(key))
            for key in now | then
        )
    return now in (then, default)


def _recipe_faults(record: Record, recipe: Recipe) -> Iterator[Fault]:
    step = record["step"]
    task = recipe.settings["task"]
    then = record["settings"]
    declared = record.get("declared")
    if declared is None:  # from valearn 0.1.0
        declared = {
            "settings": then,
            "raw": ["trials"] if step == "preprocess" else [],
            "assets": [],
        }
    is_earlier = record["code"]["checksum"] != code_checksum(
        record["rule"], task, declared["assets"]
    )
    for name in declared["settings"]:
        now = recipe.settings.get(name)
        if json.dumps(now) != json.dumps(then.get(name)):
            default = checked_settings(task, TASK_FOLDERS, {}).get(name)
            by_upgrade = is_earlier and _differs_by_defaults(now, then.get(name), default)
            yield Fault(
                step, SUPERSEDED if by_upgrade else "changed", f"the setting `{name}`", True
            )
    if is_earlier:
        yield Fault(step, SUPERSEDED, f"the code of {record['rule']}", True)
    environment = record["environment"]
    if environment["lock"] != lock_checksum(environment["name"]):
        yield Fault(step, SUPERSEDED, f"the environment {environment['name']}")
    known = record["inputs"] | record["outputs"]
    for sources in recipe.sources_for(declared["raw"]).values():
        for source in sources:
            if source.label not in known or source.pinned not in (None, known[source.label]):
                yield Fault(step, "new", source.label)


def find_faults(
    out: Path,
    cohort: str,
    records: dict[str, Record | None],
    steps: Iterable[str],
    recipe: Recipe | None,
) -> list[Fault]:
    """`steps` must all have a record. With no recipe, only the output folder is checked."""
    sources = recipe.sources if recipe else {}
    places = {source.label: Path(source.path) for own in sources.values() for source in own}
    checksum_of = cache(sha256)
    faults = []
    for step in steps:
        if not records.get(step):
            kind = "changed" if step in records else "missing"
            faults.append(Fault(step, kind, record_label(cohort, step)))
    for step, record in intact(records).items():
        if recipe:
            faults += _recipe_faults(record, recipe)
        for label, checksum in (record["inputs"] | record["outputs"]).items():
            path = places.get(label) or out / label
            if not recipe and label.startswith(("input/", "download/")):
                continue
            if not path.is_file():
                faults.append(Fault(step, "missing", label))
            elif checksum_of(path) != checksum:
                faults.append(Fault(step, "changed", label))
    return faults

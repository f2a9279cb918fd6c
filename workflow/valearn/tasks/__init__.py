"""One folder per task. Shared code reaches a task's modules only through `task_part`."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from typing import Any


@dataclass(frozen=True)
class Task:
    title: str
    paper: str
    paper_model: str
    variant: str  # the column that tells apart the fits of one model to one subject
    variant_titles: dict[str, str]


def task_names() -> list[str]:
    return [module.name for module in iter_modules(__path__) if module.ispkg]


def describe_task(task: str) -> Task:
    described: Task = import_module(f"{__name__}.{task}").TASK
    return described


def has_part(task: str, part: str) -> bool:
    return find_spec(f"{__name__}.{task}.{part}") is not None


def task_part(task: str, part: str) -> Any:
    """Spell `part` out at each call: that is how a stage's code checksum finds it."""
    return import_module(f"{__name__}.{task}.{part}")

"""A published analysis of a task, which every cohort of that task is also put through."""

from collections.abc import Callable
from dataclasses import dataclass

from valearn.spec.variables import Variables


@dataclass(frozen=True)
class Paper:
    name: str  # of its folder
    title: str
    doi: str
    task: str
    headlines: Callable[[Variables], dict[str, str]]  # each finding in words, by its id
    one_rate_twin: Callable[[str], str | None]  # of a model with two learning rates, by its name
    needs_null_pool: bool = False
    # The table of the step `predict` that its figures draw. Any other stays empty.
    predictions: str = ""
    refitted_models: tuple[str, ...] = ()  # if its findings use only these under other choices

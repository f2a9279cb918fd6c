"""The models that a cohort's settings ask for: built in, or from the user's own files."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import pandas as pd

from valearn.base.errors import InputError, did_you_mean
from valearn.base.text import fold
from valearn.spec.model import Model
from valearn.spec.parameters import PRIORS, Parameter
from valearn.spec.task import Task


def _changed(parameter: Parameter, change: Mapping[str, Any]) -> Parameter:
    fields: dict[str, Any] = {}
    if "bounds" in change:
        fields["lower"], fields["upper"] = change["bounds"]
    if "prior" in change:
        priors = [PRIORS[family](*numbers) for family, numbers in change["prior"].items()]
        fields["prior"] = priors[0] if priors else None
    return replace(parameter, **fields)


class _Shelf:
    """Models by name, each made when first asked for, so that its kernels are compiled once."""

    def __init__(self, task: Task, models: Mapping[str, Model], changes: Mapping[str, Any]) -> None:
        self.task = task
        self.models = models
        self.changes = changes
        self.made: dict[str, Model] = {}

    def parts(self, name: str) -> tuple[str, list[str]]:
        """The model that a name starts from, and its suffixes."""
        known = {suffix.name for suffix in self.task.models.SUFFIXES}
        words = name.split("_")
        suffixes: list[str] = []
        for i in reversed(range(1, len(words))):
            if "_".join(words) not in self.models and words[i] in known - set(suffixes):
                suffixes.append(words.pop(i))
        return "_".join(words), suffixes

    def get(self, name: str) -> Model:
        if name not in self.made:
            base, suffixes = self.parts(name)
            if base not in self.models:
                near = [*self.models]
                near += [f"{m}_{s.name}" for m in self.models for s in self.task.models.SUFFIXES]
                raise InputError(
                    f"There is no {self.task.name} model '{name}'.{did_you_mean(name, near)}"
                )
            model = self.models[base]
            for suffix in self.task.models.SUFFIXES:  # in one order, however the name has them
                if suffix.name in suffixes:
                    model = suffix.on(model)
            parameters = [_changed(p, self.changes.get(p.name, {})) for p in model.parameters]
            self.made[name] = replace(model, name=name, parameters=parameters)
        return self.made[name]


@cache
def _built_in(task: Task, variant: str, settings_text: str) -> _Shelf:
    settings = json.loads(settings_text)
    return _Shelf(task, task.models.built_in(variant, settings), settings["parameters"])


class Catalogue:
    """`fitting` takes from a model the parameters that the cohort's design cannot inform."""

    def __init__(
        self,
        task: Task,
        settings: Mapping[str, Any],
        own: Sequence[Model] = (),
        fitting: Callable[[Model], Model] = lambda model: model,
    ) -> None:
        self.task = task
        self.settings = settings
        self.own = tuple(own)
        self.fitting = fitting

    @cached_property
    def _own(self) -> _Shelf:
        """Not shared with other catalogues: a user's functions may since mean something else."""
        models = {model.name: model for model in self.own}
        return _Shelf(self.task, models, self.settings["parameters"])

    def _built_in(self, variant: str) -> _Shelf:
        task = self.task
        used = {key: self.settings[key] for key in ("parameters", *task.models.SETTINGS)}
        shelf = _built_in(task, variant, json.dumps(used))
        models = dict(shelf.models)
        for model in self.own:
            if model.task != task.name:
                raise InputError(
                    f"Model '{model.name}' is for the task {model.task}, not {task.name}."
                )
            if model.name in models:
                raise InputError(f"There is already a model named '{model.name}'. Rename yours.")
            models[model.name] = model
        known = {name for model in models.values() for name in model.names}
        known |= {p.name for suffix in task.models.SUFFIXES for p in suffix.parameters}
        for name in self.settings["parameters"].keys() - known:
            raise InputError(f"`parameters`: no model has '{name}'.{did_you_mean(name, known)}")
        return shelf

    def declared(self, name: str, variant: str) -> Model:
        """With all its parameters, whatever the design."""
        name = fold(name)
        shelf = self._built_in(variant)
        if self._own.parts(name)[0] in self._own.models:
            shelf = self._own
        return shelf.get(name)

    def get(self, name: str, variant: str) -> Model:
        return self.fitting(self.declared(name, variant))

    def checked(self) -> "Catalogue":
        """Whoever runs a user's model calls this first. Steps that only name it lack numba."""
        for model in self.own:
            from valearn.engine.agreement import check_agreement

            variant = self.task.encoding.fitted_variants(self.settings)[0]
            check_agreement(self.declared(model.name, variant), self.task.models.LAYOUT)
        return self

    def compared(self, variant: str) -> list[Model]:
        """The listed models, and all the user's own."""
        names = [*map(fold, self.settings["models"]), *(model.name for model in self.own)]
        return [self.get(name, variant) for name in dict.fromkeys(names)]

    def selected(self, comparison: pd.DataFrame) -> dict[str, Model]:
        """Each variant's selected model, from model_comparison.tsv."""
        rows = comparison.loc[comparison["selected"], [self.task.variant, "model"]]
        return {variant: self.get(name, variant) for variant, name in rows.to_numpy()}

    def analysed(
        self, comparison: pd.DataFrame, variant: str | None = None
    ) -> list[tuple[str, Model]]:
        """The variants and models whose parameters are analysed, from model_comparison.tsv."""
        rows = comparison.loc[comparison["analysed"], [self.task.variant, "model"]]
        return [
            (own, self.get(name, own)) for own, name in rows.to_numpy() if variant in (None, own)
        ]

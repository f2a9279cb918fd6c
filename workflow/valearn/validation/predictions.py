"""What a fitted model predicts: trial-wise values, and learning curves by simulation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from valearn.base.seeds import generator
from valearn.base.tallies import BINS
from valearn.engine.replay import trialwise
from valearn.estimation.study import View
from valearn.spec.model import Model

_TRIALS_AT_ONCE = 500_000
_FEWEST_RUNS = 20
_MOST_RUNS = 100
_SUBJECTS_SIMULATED = 20_000

Learners = Mapping[Model, np.ndarray]  # each subject's parameters


def _pieces(view: View, repeats: int = 1) -> list[np.ndarray]:
    count = -(-len(view.trials) * repeats // _TRIALS_AT_ONCE)
    return np.array_split(np.arange(len(view.events)), min(count, len(view.events)))


class Replay:
    """A fitted model on the subjects' own choices."""

    def __init__(self, view: View, model: Model, parameters: np.ndarray) -> None:
        self.view = view
        self.model = model
        self.parameters = parameters
        self._p_first: list[np.ndarray] = []

    def _values(self) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
        self._p_first = []
        for who in _pieces(self.view):
            values = trialwise(self.model, self.view.events.take(who), self.parameters[who])
            self._p_first.append(values["p_first"])
            yield who, values

    def p_first(self) -> np.ndarray:
        """Each trial's chance of the first option. It is known already after `tables`."""
        return np.concatenate(self._p_first or [own["p_first"] for _, own in self._values()])

    def tables(self) -> Iterator[pd.DataFrame]:
        """The scored trials with the model's values, in pieces."""
        view = self.view
        first = {"p_first": f"p_{view.task.encoding.FIRST_OPTION}"}
        place = view.trials.iloc[:, : list(view.trials).index("trial") + 1]
        if "onset" in view.trials:
            place = place.assign(onset=view.trials["onset"])
        for who, values in self._values():
            rows = view.events.rows_of(who)
            keys = place.iloc[rows].reset_index(drop=True)
            keys = keys.assign(**view.label, model=self.model.name)
            table = pd.concat([keys, pd.DataFrame(values).rename(columns=first)], axis=1)
            yield table[view.events.scored[rows]]


class Curves(NamedTuple):
    cohort: pd.DataFrame  # per condition and bin: observed, and simulated with its 95% range
    totals: pd.DataFrame  # per session and condition: simulated


class Predictor:
    def __init__(self, view: View) -> None:
        self.view = view
        conditions = view.task.measures.conditions(view.trials)
        self.names = conditions["condition"].cat.categories
        self.measure = conditions["measure"].iloc[0]
        code = conditions["condition"].cat.codes.to_numpy(int)
        self.counts_first = conditions["counts_first"].to_numpy(bool)
        self.used = view.events.scored & (code >= 0)
        self.cell = (np.maximum(code, 0) * BINS + conditions["bin"].to_numpy() - 1).astype(np.int32)
        self.n_cells = len(self.names) * BINS
        self.trials = self._tally(self.counts_first)

    def _tallies(self, who: np.ndarray, runs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Responses of the kind that the curves count, per learner and cell.

        Each run holds its choices of the first option, or their chances.
        """
        events = self.view.events
        cell = np.repeat(np.arange(len(who)) * self.n_cells, np.diff(events.offsets)[who])
        cell += events.of(self.cell, who)
        counts_second = (~events.of(self.counts_first, who)).astype(float)
        size = len(who) * self.n_cells
        cell[~events.of(self.used, who)] = size
        sums = [np.bincount(cell, np.abs(first - counts_second), size) for first in runs]
        return [own[:size].reshape(len(who), self.n_cells) for own in sums]

    def _tally(self, first: np.ndarray) -> np.ndarray:
        events = self.view.events
        pieces = _pieces(self.view)
        return np.vstack([self._tallies(who, [events.of(first, who)])[0] for who in pieces])

    def _shares(self, first: np.ndarray) -> np.ndarray:
        return np.asarray(self._tally(first) / np.where(self.trials, self.trials, np.nan))

    def _simulate(self, fitted: Learners, runs: int) -> tuple[np.ndarray, np.ndarray]:
        """For each model: each subject's mean tally, and each run's sum of the subjects' shares.

        The models share their luck, so that what differs between them is not chance.
        """
        view = self.view
        lengths = np.diff(self.view.events.offsets)
        mean = np.zeros((len(fitted), *self.trials.shape))
        by_run = np.zeros((len(fitted), runs, self.n_cells))
        purpose = (view.settings["seed"], "predict", view.variant)
        for piece in _pieces(view, runs):
            luck = np.concatenate(
                [generator(*purpose, view.names[s]).random((runs, lengths[s], 2)) for s in piece],
                axis=1,
            )
            for i, (model, parameters) in enumerate(fitted.items()):
                choices = [
                    view.simulate(model, piece, parameters[piece], own).first for own in luck
                ]
                tally = np.stack(self._tallies(piece, choices), axis=1)
                mean[i, piece] = tally.mean(axis=1)
                by_run[i] += (tally / np.maximum(self.trials[piece, None], 1)).sum(axis=0)
        return mean, by_run

    def _per_session(self, model: Model, width: int, **values: np.ndarray) -> pd.DataFrame:
        session, cell = np.nonzero(~np.isnan(next(iter(values.values()))))
        table = self.view.sessions.iloc[session].assign(**self.view.label, model=model.name)
        table = table.assign(
            condition=self.names[cell // width], **{"bin": cell % width + 1} if width > 1 else {}
        )
        return table.assign(
            **{name: value[session, cell].round(6) for name, value in values.items()}
        )

    def _totals(self, model: Model, mean: np.ndarray) -> pd.DataFrame:
        hits, trials = (x.reshape(len(x), -1, BINS).sum(axis=2) for x in (mean, self.trials))
        return self._per_session(model, 1, simulated=hits / np.where(trials, trials, np.nan))

    def totals(self, fitted: Learners) -> dict[Model, pd.DataFrame]:
        runs = min(_FEWEST_RUNS, -(-_SUBJECTS_SIMULATED // 10 // len(self.trials)))
        means = self._simulate(fitted, runs)[0]
        return {model: self._totals(model, mean) for model, mean in zip(fitted, means, strict=True)}

    def curves(self, model: Model, parameters: np.ndarray) -> Curves:
        runs = int(np.clip(_SUBJECTS_SIMULATED // len(parameters), _FEWEST_RUNS, _MOST_RUNS))
        (mean,), (by_run,) = self._simulate({model: parameters}, runs)
        observed = self._shares(self.view.events.first)
        n = (self.trials > 0).sum(axis=0)
        cell = np.flatnonzero(n)
        simulated = by_run[:, cell] / n[cell]
        # These quantiles leave out 5% of new runs on average, even when there are few runs.
        low, high = np.quantile(simulated, [0.025, 0.975], axis=0, method="weibull")
        cohort = pd.DataFrame(
            {
                **self.view.label,
                "model": model.name,
                "measure": self.measure,
                "condition": self.names[cell // BINS],
                "bin": cell % BINS + 1,
                "n": n[cell],
                "observed": np.nanmean(observed[:, cell], axis=0),
                "simulated": simulated.mean(axis=0),
                "low": low,
                "high": high,
                "sd": simulated.std(axis=0, ddof=1),
            }
        )
        return Curves(cohort, self._totals(model, mean))

    def subject_curves(self, model: Model, p_first: np.ndarray) -> pd.DataFrame:
        """Per session, condition and bin: observed, and fitted by these chances of each trial."""
        observed = self._shares(self.view.events.first)
        return self._per_session(model, BINS, observed=observed, fitted=self._shares(p_first))

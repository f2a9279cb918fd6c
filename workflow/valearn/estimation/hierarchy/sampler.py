"""Alternate between drawing each subject's parameters and learning the population from them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from valearn.base.progress import Progress
from valearn.base.seeds import generator, stable_hash
from valearn.engine.engine import Engine
from valearn.estimation.hierarchy.families import Array, family_of
from valearn.estimation.hierarchy.population import (
    Draws,
    Population,
    fit_population,
    normalised,
    side_by_side,
)
from valearn.estimation.hierarchy.proposals import Proposals, Stock, effective_size
from valearn.estimation.hierarchy.storage import room_for
from valearn.spec.events import Events
from valearn.spec.model import Model

T = TypeVar("T")
RELIABLE = 200  # effective draws, at which a posterior mean is within about 0.07 SD
_DRAWS_AT_ONCE = 40_000
_PILOT = 1000  # subjects
_ROUNDS = 4
_STRICT_ROUNDS = 10
_MOST_ROUNDS = 20
_RETRIES = 4
_SETTLED = 0.15  # the largest move of a coefficient, in a round, that counts as no move


class Sampler:
    def __init__(
        self,
        events: Events,
        model: Model,
        estimates: Array,
        names: Sequence[str],
        seed: int,
        threads: int = 1,
    ) -> None:
        """`estimates` are the subjects' own fits; `names` seed their draws."""
        self.engine = Engine.on(events)
        self.model = model
        self.tickets = np.array([stable_hash(seed, name) % 2**62 for name in names])
        self.seed = seed
        self.threads = threads
        self.families = [family_of(parameter) for parameter in model.parameters]
        z = np.column_stack(
            [family.z(x) for family, x in zip(self.families, estimates.T, strict=True)]
        )
        self.proposals = Proposals.around(z)
        typical = [
            f.z(np.mean(x, keepdims=True))[0]
            for f, x in zip(self.families, estimates.T, strict=True)
        ]
        self.population = Population(
            self.families, np.column_stack([typical, np.full(len(typical), 0.3)])
        )
        self.intercept = np.ones((len(events), 1))
        self.size = int(np.clip(600_000 // len(events), 600, 2000)) // 4 * 4

    def _in_pieces(self, count: int, size: int, work: Callable[[slice], T]) -> list[T]:
        step = max(1, _DRAWS_AT_ONCE // size)
        pieces = [slice(first, min(first + step, count)) for first in range(0, count, step)]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, pieces))

    def values(self, z: Array) -> Array:
        return side_by_side([family.value(z[..., i]) for i, family in enumerate(self.families)])

    def _log_likelihood(self, engine: Engine, who: Array, z: Array) -> Array:
        found = engine.take(who).rough_log_likelihood(self.model, self.values(z))
        return np.nan_to_num(found, nan=-1e30)

    def _stock(self, who: Array, size: int, purpose: object) -> Stock:
        rng = generator(self.seed, "posterior", self.model.name, purpose)
        return Stock(self.population, rng, self.tickets, len(who) * size // 2)

    def _draw(self, who: Array, size: int, stock: Stock) -> Draws:
        z, statistics, log_density = self.proposals.draw(who, self.population, stock, size)
        return Draws(z, statistics, self._log_likelihood(self.engine, who, z) - log_density)

    def _log_weights(self, draws: Draws) -> Array:
        return np.asarray(draws.base + self.population.log_density(draws.statistics))

    def _practise(self, who: Array, purpose: object) -> None:
        """Adapt the proposals to a population that others have taught."""
        size = self.size // 8 * 4
        stock = self._stock(who, size, purpose)

        def adapt(piece: slice) -> None:
            draws = self._draw(who[piece], size, stock)
            self.proposals.adapt(who[piece], draws.z, self._log_weights(draws))

        self._in_pieces(len(who), size, adapt)

    def _round(self, who: Array, number: int) -> Array:
        """Draw, refit the population, adapt the proposals; return each coefficient's move."""
        n = len(who)
        size = self.size
        k = len(self.families)
        stock = self._stock(who, size, (n, number))
        kept = Draws(
            room_for((n, size, k), np.float32),
            room_for((n, size, 2 * k), np.float32),
            room_for((n, size), float),
        )

        def draw(piece: slice) -> None:
            for store, drawn in zip(kept, self._draw(who[piece], size, stock), strict=True):
                store[piece] = drawn

        def adapt(piece: slice) -> None:
            own = Draws(*(store[piece] for store in kept))
            self.proposals.adapt(who[piece], own.z, self._log_weights(own))

        self.draws = kept
        self._in_pieces(n, size, draw)
        before = self.population.coefficients
        self.fit = fit_population(self.population, self.intercept[:n], kept)
        self.population = self.fit.population
        self._in_pieces(n, size, adapt)
        return np.asarray(np.abs(self.population.coefficients - before).ravel())

    def _allowed_moves(self, number: int) -> Array | float:
        """A coefficient that the data hardly fix keeps moving with the draws, however long.

        So once any drift has had time to end, a move within half its standard error is no move.
        """
        if number < _STRICT_ROUNDS or np.linalg.eigvalsh(self.fit.information)[0] <= 0:
            return _SETTLED
        errors = np.sqrt(np.diag(np.linalg.inv(self.fit.information)))
        return np.asarray(np.maximum(errors / 2, _SETTLED))

    @property
    def converged(self) -> bool:
        return self.settled and self.fit.converged

    def _settle(self, who: Array, fewest_rounds: int) -> None:
        progress = Progress(f"population of {self.model.name}", fewest_rounds)
        for number in range(_MOST_ROUNDS):
            moves = self._round(who, number)
            self.settled = bool((moves < self._allowed_moves(number)).all())
            progress.advance()
            if self.settled and number + 1 >= fewest_rounds:
                break

    def learn(self) -> "Sampler":
        """In a large cohort, a sample finds the way, and then everyone decides."""
        everyone = np.arange(len(self.engine))
        if len(everyone) < 2 * _PILOT:
            self._settle(everyone, _ROUNDS)
            return self
        pilot = np.sort(self.tickets.argsort(kind="stable")[:_PILOT])
        self._settle(pilot, _ROUNDS)
        for number in range(2):
            self._practise(np.setdiff1d(everyone, pilot), f"practice {number}")
        self._settle(everyone, 1)
        return self

    def _summarise(
        self, piece: slice, among: Array, size: int, stock: Stock, later: Engine | None
    ) -> dict[str, Array]:
        who = among[piece]
        draws = self._draw(who, size, stock)
        log_weights = self._log_weights(draws)
        weights, evidence = normalised(log_weights)
        summary = {
            "ess": effective_size(weights),
            "largest_weight": weights.max(axis=1),
            "log_evidence": evidence,
        }
        if later:
            predicted = log_weights + self._log_likelihood(later, who, draws.z)
            summary["held_out"] = normalised(predicted)[1] - evidence
        rows = np.arange(len(who))
        for i, (name, family) in enumerate(zip(self.model.names, self.families, strict=True)):
            values = family.value(draws.z[..., i].astype(float))
            mean = summary[f"{name}.mean"] = (weights * values).sum(axis=1)
            summary[f"{name}.sd"] = np.sqrt((weights * (values - mean[:, None]) ** 2).sum(axis=1))
            order = values.argsort(axis=1)
            below = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
            for label, level in (("q05", 0.05), ("q95", 0.95)):
                summary[f"{name}.{label}"] = values[rows, order[rows, (below < level).sum(axis=1)]]
        if (poor := summary["ess"] < RELIABLE).any():
            self.proposals.adapt(who[poor], draws.z[poor], log_weights[poor])
        return summary

    def posteriors(self, later: Events | None = None) -> pd.DataFrame:
        """A row per subject, from fresh draws; more of them for a subject who needs it.

        `later` scores other trials, whose posterior predictive log likelihood is `held_out`.
        """
        who = np.arange(len(self.engine))
        on_later = Engine.on(later) if later else None
        done = []
        for attempt in range(_RETRIES + 1):
            size = self.size * 2 ** (attempt + 1)
            stock = self._stock(who, size, f"final {attempt}")
            summarise = partial(self._summarise, among=who, size=size, stock=stock, later=on_later)
            parts = self._in_pieces(len(who), size, summarise)
            columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            table = pd.DataFrame(columns, who)
            good = (table["ess"] >= RELIABLE) | (attempt == _RETRIES)
            done.append(table[good])
            if not len(who := who[~good]):
                break
        return pd.concat(done).sort_index()

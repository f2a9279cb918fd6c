"""Remember each subject's optimum, so that adding subjects refits only the new ones."""

import hashlib
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from valearn.base.files import written_whole
from valearn.engine import newton
from valearn.engine.engine import Engine
from valearn.estimation.estimates import find_optima
from valearn.estimation.study import View
from valearn.spec.model import Model


class FitMemory:
    """An optimiser that looks up a subject's trials first.

    `recipe` must cover the code, packages and settings that a fit depends on.
    """

    def __init__(self, folder: Path, batch: str, recipe: str) -> None:
        self.folder = folder
        self.batch = batch
        self.recipe = recipe
        self.fitted = self.reused = 0

    def _recall(self, stem: str) -> dict[bytes, np.ndarray]:
        known: dict[bytes, np.ndarray] = {}
        for path in sorted(self.folder.glob(f"{stem}-*.npz")):
            # The archive's own checksum exposes a damaged file, which is then ignored.
            with (
                suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
                np.load(path) as stored,
            ):
                known |= dict(zip(map(bytes, stored["keys"]), stored["optima"], strict=True))
        return known

    def __call__(self, view: View, engine: Engine, model: Model) -> np.ndarray:
        trials, offsets, _ = engine.packed
        recipe = self.recipe.encode()
        keys = [
            hashlib.sha256(recipe + trials[first:last].tobytes()).digest()
            for first, last in pairwise(offsets)
        ]
        stem = f"{view.variant}-{model.name}"
        known = self._recall(stem)
        new = np.array([i for i, key in enumerate(keys) if key not in known], int)
        if len(new):
            some = engine if len(new) == len(keys) else engine.take(new)
            known |= dict(zip([keys[i] for i in new], find_optima(view, some, model), strict=True))
        optima = np.reshape(
            [known[key] for key in keys], (len(keys), newton.PARAMETERS + len(model.names))
        )
        self.fitted = self.fitted + len(new)
        self.reused = self.reused + len(keys) - len(new)
        with (
            written_whole(self.folder / f"{stem}-{self.batch}.npz") as draft,
            draft.open("wb") as stream,
        ):
            np.savez(
                stream, keys=np.frombuffer(b"".join(keys), np.uint8).reshape(-1, 32), optima=optima
            )
        return optima

from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from valearn.errors import NotPossible
from valearn.files import written_whole
from valearn.publishing.plots.catalogue import shared_figures
from valearn.publishing.results import Results
from valearn.publishing.style import Drawing, save
from valearn.stages.job import Job
from valearn.tasks import task_part

_drawings: dict[str, Drawing] = {}  # forked processes inherit these, so nothing is pickled


def _draw(folder: Path, simulated: bool, name: str) -> None:
    with suppress(NotPossible):  # the manuscript gives the reason
        save(_drawings[name], folder / name, simulated)


def run(job: Job) -> None:
    results = Results(job)
    _drawings.update(
        shared_figures(results) | task_part(job.settings["task"], "figures").figures(results)
    )
    with written_whole(job.output(job.settings["name"])) as draft:
        draft.mkdir()
        with ProcessPoolExecutor(job.threads, get_context("fork")) as pool:
            list(pool.map(partial(_draw, draft, results.simulated), _drawings))

"""Whether another machine finds the same fits: `write FOLDER` on one, `compare FOLDER` on it."""

import platform
import sys
from pathlib import Path

import llvmlite
import numba
import pandas as pd

import valearn

MODELS = {"gonogo": ["rw", "go_pav_rho"], "selection": ["two_rate", "one_rate_trace"]}
SUBJECTS = 12
PARAMETERS = [
    "alpha",
    "lapse",
    "go_bias",
    "pav_bias",
    "rho",
    "alpha_approach",
    "alpha_avoid",
    "beta",
]


def fits_of(folder, task):
    trials = pd.read_csv(folder / f"{task}.csv", dtype={"subject": str})
    return valearn.fit(trials, MODELS[task], threads=2)


def simulated_choices(folder):
    trials = pd.read_csv(folder / "gonogo.csv", dtype={"subject": str})
    simulated = valearn.simulate(trials, "rw", {"alpha": 0.3, "lapse": 0.1})
    return " ".join(map(str, simulated["response"]))


def write(folder):
    folder.mkdir(exist_ok=True)
    for task in MODELS:
        trials = valearn.read(f"sim-{task}").trials
        some = trials["subject"].isin(trials["subject"].unique()[:SUBJECTS])
        trials[some].to_csv(folder / f"{task}.csv", index=False)
        fits_of(folder, task).to_csv(folder / f"{task}-fits.csv", index=False)
    (folder / "choices.txt").write_text(simulated_choices(folder))


def compare(folder):
    print(sys.platform, platform.machine(), "numba", numba.__version__, llvmlite.__version__)
    for task in MODELS:
        theirs = pd.read_csv(folder / f"{task}-fits.csv")
        ours = fits_of(folder, task)
        names = [name for name in PARAMETERS if name in ours]
        optimum = (ours["neg_log_posterior"] - theirs["neg_log_posterior"]).abs().max(skipna=False)
        # Along a flat ridge, any point is as good as the next.
        parameter = (ours[names] - theirs[names])[~theirs["unidentified"]].abs().max(axis=None)
        print(f"{task}: {len(ours)} fits differ by {optimum:.1e}, parameters by {parameter:.1e}")
        assert optimum < 1e-6
        assert parameter < 1e-4
        assert ours["unidentified"].equals(theirs["unidentified"])
    assert simulated_choices(folder) == (folder / "choices.txt").read_text()
    print("The simulated choices are the same.")


if __name__ == "__main__":
    {"write": write, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))

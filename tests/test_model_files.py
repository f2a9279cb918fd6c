"""Model files and their helpers, and the settings that reach a fit, through the command."""

import os
import sys

import pandas as pd
import pytest

import valearn
from benchmarks.cohorts import study_of
from helpers import GONOGO_COLUMNS, QUICK, first_subjects, run, table, write_cohort
from valearn.config.model_helpers import helpers_of
from valearn.engine.engine import Engine
from valearn.estimation.model_files import load_model_files
from valearn.papers.aberg2016.calibration import null_pools
from valearn.validation.recovery import model_recovery, parameter_recovery
from valearn.validation.refit_choices import distinct_refits

MODEL = """
from valearn import Model, Parameter, softmax
{top}

def choose(p, trial):
    {inside}
    return softmax(SCALE * p.b, 0)

model = Model("{name}", "gonogo", [Parameter("b", -3, 3)], {{}}, choose, lambda p, trial: None)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def model_text(top="from helper import SCALE", inside="", name="own"):
    return MODEL.format(top=top, inside=inside, name=name)


def test_helpers_are_inputs_and_those_of_two_files_do_not_mix(gonogo, tmp_path):
    files = {
        "one/model.py": model_text(name="one"),
        "one/helper.py": "SCALE = 1",
        "two/model.py": model_text("", "from helper import SCALE", name="two"),
        "two/helper.py": "SCALE = 2",
    }
    write(tmp_path, files)
    trials = first_subjects(gonogo.trials, 3)[GONOGO_COLUMNS]
    cohort = write_cohort(tmp_path, trials, models="rw", model_files="*/model.py", **QUICK)

    def ratio():
        run("cohort", cohort, "--until", "fits", "--cores", 1, cwd=tmp_path)
        biases = table(tmp_path, "lab", "fits").groupby("model")["b"].sum()
        return biases["one"] / biases["two"]

    assert ratio() == pytest.approx(2, rel=1e-4)
    assert "helper.py" not in run("verify", "lab", cwd=tmp_path, ok=False).text  # unfinished
    helper = tmp_path / "two/helper.py"
    stamp = helper.stat().st_mtime_ns
    helper.write_text("SCALE = 4")
    os.utime(helper, ns=(stamp, stamp))
    assert "two/helper.py" in run("verify", "lab", cwd=tmp_path, ok=False).text
    assert ratio() == pytest.approx(4, rel=1e-4)
    assert not list(tmp_path.glob("*/__pycache__"))


@pytest.mark.parametrize(
    ("top", "helpers"),
    [
        ("import a; SCALE = a.b.SCALE", {"a.py": "import b", "b.py": "SCALE = 3"}),
        ("from lib.a import SCALE", {"lib/a.py": "SCALE = 3"}),
        (
            "from lib import SCALE",
            {"lib/__init__.py": "from .a import *", "lib/a.py": "SCALE = 3"},
        ),
        ("import importlib; SCALE = importlib.import_module('a').SCALE", {"a.py": "SCALE = 3"}),
        (
            "import os, sys; sys.path.insert(0, os.path.dirname(__file__)); from a import SCALE",
            {"a.py": "SCALE = 3"},
        ),
        (
            "from pathlib import Path; SCALE = int(Path(__file__).with_name('k.txt').read_text())",
            {"k.txt": "3"},
        ),
    ],
)
def test_each_way_of_drawing_on_a_file_is_followed(tmp_path, top, helpers):
    write(tmp_path, {"my model.py": model_text(top), "unused.py": "", "os.py": "", **helpers})
    search_path = list(sys.path)
    (model,) = load_model_files([tmp_path / "my model.py"])
    assert model.choose(pd.Series({"b": 1}), None).logit == 3
    assert helpers_of(tmp_path / "my model.py") == sorted(tmp_path / name for name in helpers)
    assert sys.path == search_path
    assert not {"a", "b", "lib"} & sys.modules.keys()


def test_listed_files_may_be_each_others_helpers(tmp_path):
    files = {
        "helper.py": "SCALE = 1",
        "first.py": model_text(name="first"),
        "second.py": model_text("from first import SCALE, model as base", name="second"),
    }
    write(tmp_path, files)
    models = load_model_files([tmp_path / name for name in files])
    assert [model.name for model in models] == ["first", "second"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (model_text(), "helper.py, line 2: ZeroDivisionError"),
        (model_text("import random", "SCALE = random.random()"), "fitted as one model"),
        (
            model_text("import sys; sys.path.append(__file__[:-4] + 'far'); from away import *"),
            "Put away.py beside m.py",
        ),
    ],
)
def test_check_refuses_a_faulty_file(gonogo, tmp_path, text, message):
    write(tmp_path, {"m.py": text, "helper.py": "\nSCALE = 1 / 0", "far/away.py": "SCALE = 1"})
    trials = first_subjects(gonogo.trials, 1)[GONOGO_COLUMNS]
    cohort = write_cohort(tmp_path, trials, model_files="m.py")
    assert message in run("check", cohort, cwd=tmp_path, ok=False).stderr


def test_effort_reaches_every_fit_to_real_or_simulated_learners(selection, monkeypatch):
    trials = first_subjects(selection.trials, 10)
    fits = valearn.fit(trials, ["one_rate"])
    optimise = Engine.optimise
    fewest = []

    def noting(self, model, search):
        fewest.append(search.fewest)
        return optimise(self, model, search)

    def starts_of_each_fit(effort):
        fewest.clear()
        study = study_of("selection", trials, effort=effort)
        view = study.views()[0]
        model = study.catalogue.get("one_rate", view.variant)
        parameter_recovery(view, model, view.fitted(fits, model), 5)
        model_recovery(view, [model], fits, 5)
        null_pools(study, 10, main=False)
        valearn.posteriors(trials, "one_rate", effort=effort)
        return list(fewest)

    monkeypatch.setattr(Engine, "optimise", noting)
    usual = starts_of_each_fit(1)
    assert len(usual) >= 5
    assert starts_of_each_fit(3) == [3 * count for count in usual]


@pytest.mark.parametrize(
    "changes",
    [{"exclude": {"subjects": ["sim001"]}}, {"seed": 1}, {"models": ["rw"]}, {"q0": 0}],
)
def test_a_refit_that_cannot_be_applied_is_refused(tmp_path, changes):
    cohort = write_cohort(tmp_path, "", robustness={"refit": {"mine": {"other": changes}}})
    with pytest.raises(valearn.InputError, match=r"can change only effort, likelihood and param"):
        valearn.read(cohort)


def test_a_refit_that_changes_nothing_is_not_counted(gonogo):
    def names(**refit):
        study = study_of("gonogo", gonogo.trials, robustness={"refit": refit})
        refits = distinct_refits(study.catalogue)
        assert sum(refit.main for refit in refits) == 1
        return [refit.name for refit in refits]

    idle = {
        "empty": {},
        "set_already": {"effort": 1},
        "same_prior": {"parameters": {"lapse": {"prior": {"beta": [1.1, 1.1]}}}},
        "not_fitted": {"parameters": {"approach_bias": {"bounds": [0, 1]}}},
    }
    assert len(names()) == len(names(idle=idle)) == 4
    assert len(names(again={"a": {}, "b": {"likelihood": "authors_code"}})) == 4
    assert len(names(real={"a": {"parameters": {"lapse": {"bounds": [0, 0.5]}}}})) == 8

"""A selected model with two learning rates is never named without what one rate achieves."""

import re

import docx
import numpy as np
import pandas as pd
import pytest

import valearn
from figure_text import text_of
from helpers import QUICK, assert_sound, first_subjects, numbers, run, write_cohort
from reading import assert_readable, blocks_of, sentences
from reading import text_of as words_of
from valearn.estimation.outcomes import Fitted
from valearn.papers import paper_of
from valearn.report.second_rate import UNESTABLISHED, reservation
from valearn.spec.variables import Variables
from valearn.stats.numbers import Numbers
from valearn.tasks import load_task
from valearn.validation.findings import Specification
from valearn.validation.twins import second_rate

PAPER = paper_of("selection")
MIMICKED = f"Other mechanisms can mimic a second rate, so {UNESTABLISHED}."


def said_of(selected, standing, **aic):
    people = pd.DataFrame({"subject": range(40)})
    noise = np.random.default_rng(0).normal(size=(len(aic), 40))
    fits = pd.concat(
        people.assign(phase="train", model=name, aic=mean + own - own.mean())
        for (name, mean), own in zip(aic.items(), noise, strict=True)
    )
    fitted = Fitted(load_task("selection"), people, fits)
    found = Numbers()
    spec = Specification({}, {"seed": 1}, fitted, Variables(), None)
    second_rate(found, PAPER, spec, "train", selected, standing)
    doubt = reservation(PAPER, "train", selected, found.table().to_dict("records"))
    return doubt and doubt.words(str)


@pytest.mark.parametrize("standing", [[], ["two_rates_train"]])
@pytest.mark.parametrize(("twin", "fit"), [(99, "better"), (100.1, "about as well")])
def test_a_twin_that_fits_as_well_is_named_with_its_aic(standing, twin, fit):
    assert said_of("two_rate_decay", standing, two_rate_decay=100, one_rate_decay=twin) == (
        f"But one_rate_decay fitted {fit} (mean AIC {twin:.2f} against 100.00), so {UNESTABLISHED}."
    )


def test_beating_the_twin_is_not_enough():
    aic = {"two_rate": 100, "one_rate": 110}
    assert said_of("two_rate", ["two_rates_train"], **aic) is None
    assert said_of("two_rate", ["two_rates_test"], **aic) == MIMICKED
    said = said_of("two_rate", [], **aic, two_rate_trace=96, one_rate_trace=95)
    assert said.startswith("But one_rate_trace fitted better (mean AIC 95.00 against 100.00)")


def test_nothing_is_established_without_the_twin_or_before_the_tests():
    assert said_of("two_rate_decay", ["two_rates_train"], two_rate_decay=1, one_rate=9) == MIMICKED
    assert reservation(PAPER, "train", "two_rate", []).words(str) == MIMICKED
    assert reservation(paper_of("gonogo"), "printed", "rho_alpha2", []).words(str) == MIMICKED
    assert reservation(PAPER, "train", "one_rate_trace", []) is None


def test_learners_with_one_rate_who_forget(selection, tmp_path):
    design = first_subjects(selection.trials, 24).query("phase == 'train'")
    trials = valearn.simulate(design, "one_rate_decay", {"alpha": 0.3, "beta": 0.15, "decay": 0.4})
    trials = trials[["subject", "phase", "left", "right", "choice", "reward"]]
    cohort = write_cohort(tmp_path, trials, task="selection", **QUICK)
    printed = run("cohort", cohort, cwd=tmp_path).stdout
    assert_sound(tmp_path, "lab")
    assert_readable(tmp_path, "lab")
    found = numbers(tmp_path, "lab")
    assert found["models.train.two_rate_decay.selected"] == 1
    fits = valearn.fit(trials, ["one_rate_decay", "two_rate_decay"])
    one, two = fits.groupby("model")["aic"].mean()
    verdict = f"fitted better (mean AIC {one:.2f} against {two:.2f}), so {UNESTABLISHED}."
    assert f"two_rate_decay\n    But one_rate_decay {verdict}" in printed
    notes = {b["key"]: words_of(b["note"]) for b in blocks_of(tmp_path, "lab") if "note" in b}
    word = docx.Document(tmp_path / "manuscript" / "lab.docx")
    pages = [(tmp_path / f"results/lab/{name}.html").read_text() for name in ("report", "quality")]
    for text in (
        sentences(tmp_path, "lab", "front"),
        sentences(tmp_path, "lab", "main"),
        notes["comparison train"],
        notes["model_comparison"],
        " ".join(paragraph.text for paragraph in word.paragraphs),
        *(re.sub("<[^>]*>", "", page) for page in pages),
    ):
        assert verdict in text
    assert "established" in text_of(tmp_path / "figures/lab/model_comparison.pdf")

"""Cohorts that allow only some analyses get those, and a plain reason for each other one."""

import re

import numpy as np
import pandas as pd
import pytest

from figure_text import assert_figures_are_legible
from helpers import (
    QUICK,
    QUICK_GONOGO,
    assert_sound,
    first_subjects,
    numbers,
    prose,
    run,
    table,
    write_cohort,
)
from reading import assert_readable, headings, sentences, table_rows


def reasons(out):
    return table(out, "lab", "not_possible").set_index("id")["reason"]


def analyse(folder, *options, **cohort):
    run("cohort", write_cohort(folder, **cohort), *options, cwd=folder)
    assert_sound(folder, "lab")
    assert_readable(folder, "lab")
    assert_figures_are_legible(folder / "figures" / "lab")
    return numbers(folder, "lab")


def test_no_test_phase_and_thorough(selection, tmp_path):
    trials = first_subjects(selection.trials, 8).query("phase == 'train'")
    found = analyse(tmp_path, "--thorough", trials=trials, task="selection", **QUICK)
    assert {"slopes.ab.above_zero.t", "train.aic_gain.t", "train.rate_difference.t"} <= set(
        found.index
    )
    assert (
        reasons(tmp_path)["symbol"] == reasons(tmp_path)["test"] == "The cohort has no test phase."
    )
    comparison = table(tmp_path, "lab", "model_comparison").set_index("model")
    assert comparison.loc["random", "held_out_log_likelihood"] == pytest.approx(np.log(0.5))
    assert comparison.loc["random", "integrated_bic"] == pytest.approx(2 * len(trials) * np.log(2))
    assert comparison["integrated_bic"].idxmax() == "random"
    assert set(table(tmp_path, "lab", "hierarchical")["model"]) == {*comparison.index} - {"random"}
    told = sentences(tmp_path, "lab", "front", "main")
    assert "approach rate at test. The cohort has no test phase." in told
    assert not re.search("test trials|paired anew|fitted twice", told)


def test_an_empty_group_and_a_constant_score(selection, tmp_path):
    people = selection.subjects.query("group == 'approach'")[["subject"]].head(8).assign(mood=3)
    trials = selection.trials[selection.trials["subject"].isin(people["subject"])]
    found = analyse(
        tmp_path, trials=trials, people=people, task="selection", traits=["mood"], **QUICK
    )
    assert (found["groups.approach"], found["groups.avoidance"]) == (8, 0)
    assert "test.aic_gain.t" in found
    assert "at test. Fewer than two subjects are avoidance learners." in sentences(tmp_path, "lab")
    assert reasons(tmp_path)["select_a.with.mood"] == "The subjects differ too little in mood."


def test_one_subject_with_numbered_cues_and_no_age(gonogo, tmp_path):
    trials = first_subjects(gonogo.trials, 1)[["subject", "cue", "response", "outcome"]]
    found = analyse(tmp_path, trials=trials.assign(cue=trials["cue"].cat.codes), **QUICK_GONOGO)
    assert found["tickets.mean"] == trials["outcome"].sum()
    assert "no ages" in reasons(tmp_path)["tickets.trend"]
    assert "cue_types" in reasons(tmp_path)["performance_bias"]
    told = sentences(tmp_path, "lab")
    assert "We analysed 1 subject." in told
    assert "do not say which response was correct" in told
    assert not re.search("ticket|Go to win|avoid cues|permutation", told)


def test_another_predictor_with_groups_and_covariates(gonogo, tmp_path):
    people = (
        gonogo.subjects[["subject", "sex", "tickets"]]
        .head(24)
        .assign(Diagnosis=["patient", "control", "sibling"] * 8)
    )
    people = people.assign(
        **{"Dose (mg)": 40 - people.pop("tickets") + np.random.default_rng(0).normal(0, 3, 24)}
    )
    settings = {
        "predictor": "Dose (mg)",
        "groups": ["diagnosis"],
        "covariates": ["sex"],
        "traits": [],
    }
    found = analyse(
        tmp_path,
        trials=first_subjects(gonogo.trials, 24),
        people=people,
        **QUICK_GONOGO,
        **settings,
    )
    assert found["tickets.trend.linear.dose_mg.df"] == 24 - 3
    assert found["tickets.by.diagnosis.df1"] == 2
    assert "hierarchical.printed.go_pav_rho.effect.diagnosis_patient.rho.p" in found
    assert "Total outcome fell with Dose (mg) (b = \u2212" in sentences(tmp_path, "lab", "front")


def test_subjects_who_differ_at_random_fool_only_the_papers_mixed_model(tmp_path):
    rng = np.random.default_rng(3)
    people = pd.DataFrame({"subject": [f"s{i}" for i in range(40)], "age": rng.integers(8, 26, 40)})
    cues = pd.DataFrame(
        {"cue": ["GW", "GAL", "NGW", "NGAL"], "go": [1, 1, 0, 0], "win": [1, 0] * 2}
    )
    cells = people[["subject"]].merge(cues, how="cross").assign(skill=rng.beta(2, 1, 160))
    trials = cells.loc[cells.index.repeat(40)].sample(frac=1, random_state=0).sort_values("subject")
    correct = rng.random(len(trials)) < trials["skill"]
    better = correct == (rng.random(len(trials)) < 0.8)
    trials = trials.assign(
        response=(correct == trials["go"]).astype(int), outcome=better + trials["win"] - 1
    )
    trials = trials[["subject", "cue", "response", "outcome"]]
    found = analyse(tmp_path, trials=trials, people=people, **QUICK_GONOGO)
    assert found[["mixed.accuracy.add_age.p", "mixed.accuracy.add_age2.p"]].min() < 0.001
    assert "No exploratory effect survived" in sentences(tmp_path, "lab", "front")
    claim = r"(rose|fell) with age|followed a curve|improves|supported the finding[^.]*(age|adol)"
    assert not re.search(claim, sentences(tmp_path, "lab"))
    assert table_rows(tmp_path, "lab", "mixed accuracy")[0] == ["Term", "Estimate"]


def test_win_cues_alone_are_described_as_such(gonogo, tmp_path):
    trials = first_subjects(gonogo.trials, 8).query("valence == 'win'")
    settings = QUICK_GONOGO | {"models": ["go_pav_rho2"]}
    analyse(tmp_path, trials=trials[["subject", "cue", "response", "outcome"]], **settings)
    assert not re.search("ticket|four trial|avoid|a loss|losses|NGAL", prose(tmp_path, "lab"))
    assert "performance bias needs cues of both valences" in sentences(tmp_path, "lab")
    assert "cannot inform punishment sensitivity" in sentences(tmp_path, "lab", "front")
    assert "Pavlovian performance bias" not in str(table_rows(tmp_path, "lab", "scores"))


def test_a_crossover_opens_with_its_hypotheses(tmp_path):
    hypotheses = [
        {"outcome": "accuracy", "effect": "condition"},
        {"outcome": "go_bias", "effect": "age:condition"},
    ]
    found = analyse(
        tmp_path,
        simulate={"subjects": 21, "crossover": {"rho": 0.1}},
        participants="participants.csv",
        conditions=["placebo", "drug"],
        hypotheses=hypotheses,
        exclude={"subjects": ["sim001"]},
        **QUICK_GONOGO,
    )
    abstract = sentences(tmp_path, "lab", "front")
    drop = f"{-found['effects.accuracy.condition.drug_placebo.estimate']:.3f}"
    assert (
        "Overall accuracy was lower in the condition “drug” than in “placebo” "
        f"(difference = \u2212{drop}, 95% CI ["
    ) in abstract
    assert "no significant effect of age × condition on Go bias" in abstract
    assert "Raab" not in abstract
    main = headings(tmp_path, "lab", "main")
    assert main[main.index("Results") + 1] == "Planned Hypotheses"
    assert "Exploratory Effects" in headings(tmp_path, "lab", "supplement")
    told = sentences(tmp_path, "lab", "main")
    assert "We excluded 1 subject (listed in the cohort file)." in told
    assert "The interval rules out effects below" in told
    assert "the unadjusted two-step test was significant with its sign in" in told
    assert "retest" not in prose(tmp_path, "lab")

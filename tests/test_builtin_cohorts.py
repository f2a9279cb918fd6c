"""The commands of the README, on the built-in cohorts."""

import re

import pytest
import yaml
from pypdf import PdfReader

from figure_text import assert_figures_are_legible
from helpers import (
    ROOT,
    assert_sound,
    manuscript,
    numbers,
    pages,
    prose,
    run,
    steps_run,
    table,
    untraceable,
)
from office import assert_word_holds_the_pdf, rendered
from reading import assert_readable, code_in, sentences, table_rows
from traces import assert_numbers_open_their_traces, assert_traces_omit_nothing
from valearn.papers.aberg2016.audit import Audit

pytestmark = pytest.mark.xdist_group("built-in")
COHORTS = {
    "simulated": ["sim-gonogo", "sim-selection"],
    "paper": ["raab2020", "aberg2016"],
    "others": ["ds003474", "robotfactory", "ds004532", "sro"],
}


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    run(cwd=(out := tmp_path_factory.mktemp("simulated")))
    return out


@pytest.fixture(scope="module")
def paper(mirror, tmp_path_factory):
    run("paper", "--out", out := tmp_path_factory.mktemp("paper"))
    return out


@pytest.fixture(scope="module")
def others(mirror, tmp_path_factory):
    run("cohort", *COHORTS["others"], cwd=(out := tmp_path_factory.mktemp("others")))
    return out


@pytest.mark.parametrize("fixture", COHORTS)
def test_every_manuscript_reads_as_a_paper_in_pdf_and_word(fixture, request, tmp_path):
    out = request.getfixturevalue(fixture)
    cohorts = COHORTS[fixture]
    shown = rendered(tmp_path, *(out / f"manuscript/{cohort}.docx" for cohort in cohorts))
    for cohort, pdf in zip(cohorts, shown, strict=True):
        assert_sound(out, cohort)
        if cohort != "aberg2016":  # the audit has no figures
            assert_figures_are_legible(out / "figures" / cohort)
        assert_readable(out, cohort)
        assert_word_holds_the_pdf(manuscript(out, cohort), out / f"manuscript/{cohort}.pdf", pdf)
        assert ("ticket" in prose(out, cohort).lower()) == (cohort == "raab2020")


@pytest.mark.parametrize("fixture", COHORTS)
def test_every_linked_number_is_in_its_trace(fixture, request):
    out = request.getfixturevalue(fixture)
    for cohort in COHORTS[fixture]:
        if cohort != "aberg2016":  # the audit has no report
            assert_numbers_open_their_traces(out, cohort)


@pytest.mark.parametrize("cohort", COHORTS["simulated"])
def test_no_trace_omits_what_its_number_depends_on(simulated, cohort):
    assert_traces_omit_nothing(simulated, cohort)


@pytest.mark.parametrize("cohort", ["sim-gonogo", "sim-selection"])
def test_simulated_data_is_marked_on_every_page_and_figure(simulated, cohort):
    assert_sound(simulated, cohort)
    assert all("SIMULATED DATA" in page for page in pages(simulated, cohort))
    figures = list(simulated.glob(f"figures/{cohort}/*.pdf"))
    assert len(figures) > 12
    assert all("SIMULATED DATA" in PdfReader(figure).pages[0].extract_text() for figure in figures)


def test_sim_selection_yields_every_table_and_panel_of_the_paper(simulated):
    drawn = {
        path.name.split("_")[0] for path in simulated.glob("figures/sim-selection/figure*.png")
    }
    assert drawn == {"figure1", *(f"figure{number}{panel}" for number in "23" for panel in "abcd")}
    for item in ("Figure 1", "Figure 2", "Figure 3", "Table 1", "Table 2", "Table 3", "Table 4"):
        assert f"corresponds to {item} of Aberg" in prose(simulated, "sim-selection")
    found = numbers(simulated, "sim-selection")
    assert found["matrix.pairs"] == 105
    assert set(table(simulated, "sim-selection", "not_possible")["reason"]) == {
        "No subject has a second visit."
    }
    assert "spsrq.anova.within.F" not in found  # zero by construction
    flagged = table(simulated, "sim-selection", "statistics").set_index("id")["n_unidentified"]
    assert flagged[flagged.index.str.match(r"(train|test)\.(rates|beta|two_rate)\.")].notna().all()


def test_a_second_run_does_nothing_and_plain_snakemake_agrees(simulated):
    assert steps_run(simulated, "sim-gonogo") == set()
    assert "Nothing to be done" in run("--", "--dry-run", cwd=simulated).text


def test_a_typed_in_result_is_caught(simulated):
    content = manuscript(simulated, "sim-gonogo")
    ids = numbers(simulated, "sim-gonogo").index
    content["blocks"][1]["spans"].append({"kind": "text", "text": "p = .03", "id": ""})
    assert untraceable(content, ids) == ["p = .03"]
    assert untraceable(manuscript(simulated, "sim-gonogo"), ids.drop("described.tickets.mean"))


def test_a_code_name_is_caught(simulated):
    content = manuscript(simulated, "sim-gonogo")
    codes = ["go_pav_rho2", "effect of age2", "r = nan", "tickets.trend.linear"]
    content["blocks"][1]["spans"] += [{"kind": "given", "text": code, "id": ""} for code in codes]
    assert code_in(content) == codes


def test_snakemakes_own_report_has_captions(simulated):
    run("--", "--report", simulated / "snakemake.html", cwd=simulated)
    assert "The manuscript gives its full caption" in (simulated / "snakemake.html").read_text()


def test_the_paper_is_reproduced(paper, reference):
    assert_sound(paper, "raab2020")
    claims = table(paper, "raab2020", "claims")
    assert claims["verdict"].value_counts().to_dict() == {"reproduced": 257, "erratum": 5}
    assert claims.query("verdict == 'erratum'")["note"].notna().all()
    supplement = reference("raab2020_supplement")
    printed = claims.set_index("id")["printed"]
    for row in supplement.itertuples():
        assert float(printed[row.id]) == row.value, row.id
    for row in supplement.dropna(subset="se").itertuples():
        assert float(printed[row.id.removesuffix(".b") + ".se"]) == row.se, row.id
    fits = table(paper, "raab2020", "fits").merge(
        reference("raab2020_fits"), on=["subject", "likelihood", "model"]
    )
    assert len(fits) == 1098
    assert (fits["neg_log_posterior_x"] - fits["neg_log_posterior_y"]).abs().max() < 0.001
    told = prose(paper, "raab2020")
    assert "“Go and Pavlovian biases, two sensitivities” was best by mean AIC" in told
    for item in ("Figure 1", "Figure 2", "Figure 3", "Table 1"):
        assert f"corresponds to {item} of Raab" in told
    for item in (f"{kind} S{number}" for kind in ("Figure", "Table") for number in "1234"):
        assert f"corresponds to {item} of Raab" in told
    lines = table_rows(paper, "raab2020", "claims")[1:]
    assert sum(len(computed.split(", ")) for *_, computed, _ in lines) == len(claims)
    assert told.count("so no conclusion changes") == 2


def test_robustness_holds_the_known_p_values_and_opens_the_manuscript(paper):
    rows = table(paper, "raab2020", "robustness")
    hc3 = rows.fillna({"model": "go_pav_rho", "priors": "default", "scale": "raw"}).query(
        "errors == 'hc3' and subjects == 'all' and model == 'go_pav_rho' and priors == 'default' "
        "and scale == 'raw'"
    )
    assert list(hc3.query("finding == 'pav_bias_age2'")["p"].round(3)) == [0.037, 0.057]
    assert list(hc3.query("finding == 'performance_bias_age2'")["p"].round(3)) == [0.064]
    assert (
        numbers(paper, "raab2020")["robustness.performance_bias_age2.main.leave_one_out.holding"]
        == 61 - 28
    )
    assert rows.groupby("finding")["paper"].sum().tolist() == [1] * 6
    listed = {line[-2] for line in table_rows(paper, "raab2020", "findings")}
    assert {f"{own['holds'].sum()} of {len(own)}" for _, own in rows.groupby("finding")} < listed
    first_page = pages(paper, "raab2020")[0]
    for caution in ("not the paper's Eq. 3", "No U shape", "only by the paper's own choices"):
        assert caution in first_page.replace("\u2019", "'")


def test_recovery_is_within_sampling_error_of_independent_figures(paper):
    expected = {
        "printed": [0.83, 0.67, 0.86, 0.74, 0.65],
        "authors_code": [0.80, 0.74, 0.81, 0.78, 0.65],
    }
    for likelihood, rows in table(paper, "raab2020", "recovery").groupby("likelihood"):
        # Two samples of 1,000 skewed values differ in r with an SD of up to 0.03.
        assert list(rows["pearson_r"]) == pytest.approx(expected[likelihood], abs=0.075)


def printed_by_aberg():
    return yaml.safe_load((ROOT / "config/papers/aberg2016.yaml").read_bytes())


def test_undoing_a_cause_mends_exactly_its_checks():
    def failing(printed):
        return {c.id for c in Audit(printed).all_checks() if c.verdict == "inconsistent"}

    before = failing(printed_by_aberg())
    causes = [set(cause["checks"]) for cause in printed_by_aberg()["causes"]]
    swapped = printed_by_aberg()
    for name in ("train_beta", "test_beta"):
        swapped["groups"][name].reverse()
    assert before ^ failing(swapped) == causes[1]
    narrower = printed_by_aberg()
    narrower["groups"]["sr"][0][1] = "0.173"  # printed one row up, for BIS
    assert before ^ failing(narrower) == causes[3]


def test_the_audit_is_written_and_traceable(paper):
    assert_sound(paper, "aberg2016")
    failed = table(paper, "aberg2016", "audit").query("verdict == 'inconsistent'")["id"]
    explained = [check for cause in printed_by_aberg()["causes"] for check in cause["checks"]]
    assert sorted(explained) == sorted(failed)
    assert len(table_rows(paper, "aberg2016", "inconsistent")[1:]) == len(failed) == 27
    assert (
        "Pooled t of 4.191"
        in run("trace", "aberg2016", "audit.t.blocks.recomputed", cwd=paper).stdout
    )


def test_a_claim_that_differs_fails_the_run_after_the_outputs_are_written(tmp_path):
    (tmp_path / "other.yaml").write_text(
        "{name: other, task: gonogo, simulate: {subjects: 4}, trials: trials.csv, claims: "
        "raab2020, models: rw, recovery: {subjects: 10}}"
    )
    assert "differ from ours" in run("cohort", "other.yaml", cwd=tmp_path, ok=False).stderr
    assert (tmp_path / "manuscript" / "other.pdf").exists()
    assert_sound(tmp_path, "other")


def test_the_other_public_cohorts_reach_a_manuscript(others):
    assert numbers(others, "ds003474")["symbol.anova.interaction.F"] == pytest.approx(
        231.495951, abs=1e-6
    )
    untested = ["Group × SPSRQ", "F(1, 32) = 13.032, p = 0.001", "Not testable"]
    assert untested in table_rows(others, "ds003474", "main tests")
    assert "inferred from the data" in sentences(others, "ds003474", "main")
    undone = re.search("Undone by a rival model: [^.]*", sentences(others, "ds003474", "front"))
    assert "approach rate exceeds the avoid rate" in undone[0]
    front = sentences(others, "ds003474", "front")
    assert (
        "two learning rates are not established for the training phase or the test phase." in front
    )
    assert "“Two rates, forgetting”, though it was not reliably better than" in front
    assert "supported the finding" not in sentences(others, "ds003474")
    assert "not testable here: overall performance" in sentences(others, "robotfactory", "main")
    drug = r"condition on training accuracy \(Cab \u2212 Placebo; [^)]*\) in 27 subjects"
    assert re.search(drug, sentences(others, "ds004532", "front"))
    for cohort in COHORTS["others"]:
        fits = table(others, cohort, "effects").dropna(subset="model")
        approaches = fits.groupby([fits.columns[1], "model"])["approach"].nunique()
        assert ("tests were withheld" in sentences(others, cohort, "front")) == (
            approaches < 2
        ).any()
    subjects = table(others, "robotfactory", "subjects")
    found = numbers(others, "robotfactory")
    assert found["sample.n"] == subjects["subject"].nunique() < len(subjects)
    assert set(table(others, "robotfactory", "model_comparison")["n"]) == {found["sample.n"]}
    assert table(others, "robotfactory", "hierarchical")["visit"].nunique() == 3
    assert 0 < found["reliability.tickets.retest.icc"] < 1

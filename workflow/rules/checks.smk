rule predict:
    """Trial-wise values, and learning curves simulated from the fits."""
    input:
        request("predict"),
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
    output:
        record("predict"),
        result("trialwise.tsv", "predictive_checks.tsv"),
        part("subject_curves.tsv", "simulated_scores.tsv"),
        numbers("predict"),
    log:
        log_of("predict"),
    priority: 7
    conda:
        "../../envs/fit.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("predict"),
    shell:
        JOB


rule recovery:
    """Parameter and model recovery on the cohort's own design."""
    input:
        request("recovery"),
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
    output:
        record("recovery"),
        result("recovery.tsv", "model_recovery.tsv"),
        part("recovery_points.tsv"),
        numbers("recovery"),
    log:
        log_of("recovery"),
    priority: 4
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("recovery"),
    shell:
        JOB


rule refit:
    """The fits that the robustness and reliability analyses need."""
    input:
        request("refit"),
        result("trials.tsv", "model_comparison.tsv"),
    output:
        record("refit"),
        part("refits.tsv", "half_fits.tsv"),
    log:
        log_of("refit"),
    priority: 7
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("refit"),
    shell:
        JOB


rule calibrate:
    """Simulated null learners, for a task whose main test is partly circular."""
    input:
        request("calibrate"),
        result("trials.tsv"),
    output:
        record("calibrate"),
        part("null_pool.tsv"),
    log:
        log_of("calibrate"),
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("calibrate"),
    shell:
        JOB


rule reliability:
    """Split-half and test-retest reliability."""
    input:
        request("reliability"),
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
        part("measures.tsv", "half_fits.tsv"),
    output:
        record("reliability"),
        result("reliability.tsv"),
        numbers("reliability"),
    log:
        log_of("reliability"),
    conda:
        "../../envs/stats.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("reliability"),
    shell:
        JOB


rule robustness:
    """Each headline finding under every specification."""
    input:
        request("robustness"),
        result("subjects.tsv"),
        part("refits.tsv", "variables.json"),
        cohorts.if_step("calibrate", *part("null_pool.tsv")),
    output:
        record("robustness"),
        result("robustness.tsv", "influence.tsv"),
        numbers("robustness"),
    log:
        log_of("robustness"),
    priority: 3
    conda:
        "../../envs/stats.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("robustness"),
    shell:
        JOB

rule predict:
    """Simulating from the fits.

    Trial-wise values, and learning curves simulated from the fits.
    """
    input:
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
        raw=raw_files("models"),
    output:
        record("predict"),
        result("trialwise.tsv", "predictive_checks.tsv"),
        intermediate("subject_curves.tsv", "simulated_scores.tsv"),
        numbers("predict"),
    log:
        log_of("predict"),
    priority: 5
    conda:
        "../../envs/fit.yaml"
    params:
        settings=settings(*SIMULATING),
        code=code_of("predict"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner predict {threads} {log:q} <<< {params.job:q}'


rule recovery:
    """Checking recovery.

    Parameter and model recovery on the cohort's own design.
    """
    input:
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
        raw=raw_files("models"),
    output:
        record("recovery"),
        result("recovery.tsv", "model_recovery.tsv"),
        intermediate("recovery_points.tsv"),
        numbers("recovery"),
    log:
        log_of("recovery"),
    priority: 3
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        settings=settings(*SIMULATING, "recovery", "thorough"),
        code=code_of("recovery"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner recovery {threads} {log:q} <<< {params.job:q}'


rule refit:
    """Refitting under other choices.

    The fits that the robustness and reliability analyses need.
    """
    input:
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
        raw=raw_files("models"),
    output:
        record("refit"),
        intermediate("refits.tsv", "half_fits.tsv"),
    log:
        log_of("refit"),
    priority: 8
    conda:
        "../../envs/fit.yaml"
    threads: refit_cores
    params:
        settings=settings(*FITTING, "robustness", "hypotheses"),
        code=code_of("refit"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner refit {threads} {log:q} <<< {params.job:q}'


rule calibrate:
    """Simulating null cohorts.

    Simulated null learners, for a task whose main test is partly circular.
    """
    input:
        result("trials.tsv"),
        raw=raw_files("models"),
    output:
        record("calibrate"),
        intermediate("null_pool.tsv"),
    log:
        log_of("calibrate"),
    wildcard_constraints:
        cohort=cohorts_where(needs_null_pool),
    priority: 7
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        settings=settings(*SIMULATING, "robustness", "calibration"),
        code=code_of("calibrate"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner calibrate {threads} {log:q} <<< {params.job:q}'


rule reliability:
    """Measuring reliability.

    Split-half and test-retest reliability.
    """
    input:
        result("trials.tsv", "fits.tsv", "model_comparison.tsv"),
        intermediate("measures.tsv", "half_fits.tsv"),
        raw=raw_files("models"),
    output:
        record("reliability"),
        result("reliability.tsv"),
        numbers("reliability"),
    log:
        log_of("reliability"),
    conda:
        "../../envs/stats.yaml"
    params:
        settings=settings(*MODELS, DESIGN, "conditions"),
        code=code_of("reliability"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner reliability {threads} {log:q} <<< {params.job:q}'


rule robustness:
    """Testing robustness.

    Each headline finding under every specification.
    """
    input:
        result("subjects.tsv", "model_comparison.tsv"),
        intermediate("refits.tsv", "variables.json", "hierarchical_scores.tsv"),
        if_made(intermediate("null_pool.tsv")),
        raw=raw_files("models"),
    output:
        record("robustness"),
        result("robustness.tsv", "influence.tsv"),
        numbers("robustness"),
    log:
        log_of("robustness"),
    priority: 6
    conda:
        "../../envs/stats.yaml"
    params:
        settings=settings(*SIMULATING, "robustness", "selection_rule"),
        code=code_of("robustness"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner robustness {threads} {log:q} <<< {params.job:q}'

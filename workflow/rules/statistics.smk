rule statistics:
    """Running the statistics.

    The paper's analyses, and those of the cohort's own groups and traits.
    """
    input:
        result(
            "trials.tsv",
            "subjects.tsv",
            "flow.tsv",
            "fits.tsv",
            "model_comparison.tsv",
        ),
        intermediate(
            "items.tsv", "variables.json", "subject_curves.tsv", "simulated_scores.tsv"
        ),
        if_made(intermediate("null_pool.tsv")),
        raw=raw_files("models"),
    output:
        record("statistics"),
        result("curves.tsv", "means.tsv"),
        numbers("statistics"),
        intermediate("software.json"),
    log:
        log_of("statistics"),
    priority: 4
    conda:
        "../../envs/stats.yaml"
    params:
        settings=settings(
            *SIMULATING, task_settings("subjects"), "conditions", "selection_rule"
        ),
        code=code_of("statistics"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner statistics {threads} {log:q} <<< {params.job:q}'


rule collect:
    """Collecting the numbers.

    Gather every number, and compare with those that a paper prints.
    """
    input:
        numbers(
            "statistics",
            "select",
            "hierarchical",
            "effects",
            "predict",
            "recovery",
            "reliability",
            "robustness",
        ),
        if_made(numbers("hypotheses")),
    output:
        record("collect"),
        report(
            "results/{cohort}/statistics.tsv",
            caption="../captions/statistics.rst",
            category="{cohort}",
            subcategory="Tables",
        ),
        result("not_possible.tsv", "claims.tsv"),
    log:
        log_of("collect"),
    conda:
        "../../envs/data.yaml"
    params:
        settings=settings("claims"),
        code=code_of("collect", "config/papers/*.yaml"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner collect {threads} {log:q} <<< {params.job:q}'

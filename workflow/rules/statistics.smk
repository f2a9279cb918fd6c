rule statistics:
    """The paper's analyses, and those of the cohort's own groups and traits."""
    input:
        request("statistics"),
        result(
            "trials.tsv",
            "subjects.tsv",
            "flow.tsv",
            "fits.tsv",
            "model_comparison.tsv",
        ),
        part(
            "items.tsv", "variables.json", "subject_curves.tsv", "simulated_scores.tsv"
        ),
        cohorts.if_step("calibrate", *part("null_pool.tsv")),
    output:
        record("statistics"),
        result("curves.tsv", "means.tsv"),
        numbers("statistics"),
    log:
        log_of("statistics"),
    priority: 6
    conda:
        "../../envs/stats.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("statistics"),
    shell:
        JOB


rule collect:
    """Gather every number, and compare with those that a paper prints."""
    input:
        request("collect"),
        numbers(
            "statistics",
            "select",
            "hierarchical",
            "predict",
            "recovery",
            "reliability",
            "robustness",
        ),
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
        launcher=launcher,
        settings=cohorts.settings("collect"),
    shell:
        JOB

rule figures:
    """Draw every figure, as PDF and PNG."""
    input:
        request("figures"),
        result(
            "statistics.tsv",
            "not_possible.tsv",
            "subjects.tsv",
            "fits.tsv",
            "model_comparison.tsv",
        ),
        part("variables.json", "origin.json"),
        result(
            "curves.tsv",
            "means.tsv",
            "model_recovery.tsv",
            "predictive_checks.tsv",
            "hierarchical.tsv",
            "robustness.tsv",
            "influence.tsv",
            "reliability.tsv",
        ),
        part("recovery_points.tsv", "population_curves.tsv"),
    output:
        record("figures"),
        report(
            directory("figures/{cohort}"),
            patterns=["{figure}.png"],
            caption="../captions/figure.rst",
            category="{cohort}",
            subcategory="Figures",
        ),
    log:
        log_of("figures"),
    conda:
        "../../envs/publish.yaml"
    threads: ALL_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("figures"),
    shell:
        JOB


rule manuscript:
    """Write the manuscript and its tables."""
    input:
        request("manuscript"),
        "figures/{cohort}",
        result(
            "statistics.tsv",
            "not_possible.tsv",
            "subjects.tsv",
            "fits.tsv",
            "model_comparison.tsv",
        ),
        part("variables.json", "origin.json"),
        result(
            "flow.tsv",
            "claims.tsv",
            "model_recovery.tsv",
            "population_effects.tsv",
            "reliability.tsv",
        ),
    output:
        record("manuscript"),
        report(
            "manuscript/{cohort}.pdf",
            caption="../captions/manuscript.rst",
            category="{cohort}",
            subcategory="Manuscript",
        ),
        directory("results/{cohort}/tables"),
        part("manuscript.json"),
    log:
        log_of("manuscript"),
    conda:
        "../../envs/publish.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("manuscript"),
    shell:
        JOB


rule report:
    """The manuscript as one web page, with every number linked to its trace."""
    input:
        request("report"),
        "figures/{cohort}",
        result("statistics.tsv"),
        part("manuscript.json"),
    output:
        record("report"),
        result("report.html"),
    log:
        log_of("report"),
    conda:
        "../../envs/publish.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("report"),
    shell:
        JOB


rule quality:
    """A page per subject: choices, the model's fit, and flags."""
    input:
        request("quality"),
        result("trials.tsv", "trialwise.tsv", "fits.tsv"),
        part("measures.tsv", "origin.json"),
    output:
        record("quality"),
        result("quality.html"),
    log:
        log_of("quality"),
    conda:
        "../../envs/publish.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("quality"),
    shell:
        JOB

rule figures:
    """Drawing the figures.

    Draw every figure, as PDF and PNG.
    """
    input:
        result(
            "statistics.tsv",
            "not_possible.tsv",
            "subjects.tsv",
            "fits.tsv",
            "model_comparison.tsv",
        ),
        intermediate("variables.json", "origin.json"),
        result(
            "curves.tsv",
            "means.tsv",
            "model_recovery.tsv",
            "predictive_checks.tsv",
            "hierarchical.tsv",
            "robustness.tsv",
            "influence.tsv",
            "reliability.tsv",
            "effects.tsv",
        ),
        intermediate("recovery_points.tsv", "population_curves.tsv"),
        raw=raw_files("models"),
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
        settings=settings(*WRITING),
        code=code_of("figures", "config/dataset_notes.yaml"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner figures {threads} {log:q} <<< {params.job:q}'


rule manuscript:
    """Writing the manuscript.

    Write the manuscript and its tables.
    """
    input:
        "figures/{cohort}",
        result(
            "statistics.tsv",
            "not_possible.tsv",
            "subjects.tsv",
            "fits.tsv",
            "model_comparison.tsv",
        ),
        intermediate("variables.json", "origin.json", "software.json"),
        intermediate("task_effects.tsv"),
        result("flow.tsv", "claims.tsv", "effects.tsv", "robustness.tsv"),
        raw=raw_files("models"),
    output:
        record("manuscript"),
        report(
            "manuscript/{cohort}.pdf",
            caption="../captions/manuscript.rst",
            category="{cohort}",
            subcategory="Manuscript",
        ),
        "manuscript/{cohort}.docx",
        "manuscript/{cohort}.bib",
        directory("results/{cohort}/tables"),
        intermediate("manuscript.json"),
    log:
        log_of("manuscript"),
    conda:
        "../../envs/publish.yaml"
    params:
        settings=settings(*WRITING),
        code=code_of(
            "manuscript",
            *TEMPLATES,
            "config/papers/*.yaml",
            "config/dataset_notes.yaml",
        ),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner manuscript {threads} {log:q} <<< {params.job:q}'


rule report:
    """Writing the report.

    The manuscript as one web page, with every number linked to its trace. Where the default
    export must withhold some numbers, also the manuscript without them.
    """
    input:
        "figures/{cohort}",
        result("statistics.tsv", "subjects.tsv"),
        intermediate("manuscript.json", "variables.json"),
    output:
        record("report"),
        result("report.html"),
        directory(intermediate("for_export")),
    log:
        log_of("report"),
    conda:
        "../../envs/publish.yaml"
    params:
        settings=settings("title"),
        code=code_of(
            "report", *TEMPLATES, "manuscript/page.html", "manuscript/report.html"
        ),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner report {threads} {log:q} <<< {params.job:q}'


rule quality:
    """Writing the quality pages.

    Everyone's flags or reason for exclusion, their choices and the model's fit.
    """
    input:
        result("trials.tsv", "exclusions.tsv"),
        result("fits.tsv", "model_comparison.tsv", "trialwise.tsv"),
        intermediate("measures.tsv", "origin.json"),
        numbers("robustness"),
        raw=raw_files("models"),
    output:
        record("quality"),
        result("quality.html"),
    log:
        log_of("quality"),
    conda:
        "../../envs/publish.yaml"
    params:
        settings=settings(*MODELS),
        code=code_of("quality", "manuscript/page.html", "manuscript/quality.*"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner quality {threads} {log:q} <<< {params.job:q}'

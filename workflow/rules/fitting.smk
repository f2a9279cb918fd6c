rule fit:
    """Fitting the models.

    Fit every model to one batch of subjects.
    """
    input:
        result("trials.tsv"),
        raw=raw_files("models"),
    output:
        record("fit-{batch}"),
        intermediate("fits-{batch}.tsv"),
    log:
        log_of("fit-{batch}"),
    priority: 10
    conda:
        "../../envs/fit.yaml"
    threads: ALL_CORES
    params:
        settings=settings(*FITTING, "batches"),
        code=code_of("fit"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner fit {threads} {log:q} <<< {params.job:q}'


rule fits:
    """Gathering the fits."""
    input:
        lambda wildcards: expand(
            intermediate("fits-{batch}.tsv"),
            batch=batches_of(wildcards.cohort),
            **wildcards,
        ),
        raw=raw_files("models"),
    output:
        record("fits"),
        result("fits.tsv"),
    log:
        log_of("fits"),
    conda:
        "../../envs/data.yaml"
    params:
        settings=settings(*MODELS, "batches"),
        code=code_of("fits"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner fits {threads} {log:q} <<< {params.job:q}'


rule evidence:
    """Integrating over parameters.

    Integrated BIC and held-out prediction, under --thorough.
    """
    input:
        result("trials.tsv"),
        raw=raw_files("models"),
    output:
        record("evidence"),
        intermediate("evidence.tsv"),
    log:
        log_of("evidence"),
    wildcard_constraints:
        cohort=cohorts_where(lambda settings: settings.get("thorough")),
    conda:
        "../../envs/fit.yaml"
    threads: ALL_CORES
    params:
        settings=settings(*FITTING, "seed", "thorough"),
        code=code_of("evidence"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner evidence {threads} {log:q} <<< {params.job:q}'


rule select:
    """Comparing the models."""
    input:
        result("fits.tsv"),
        if_made(intermediate("evidence.tsv")),
        raw=raw_files("models"),
    output:
        record("select"),
        result("model_comparison.tsv"),
        numbers("select"),
    log:
        log_of("select"),
    priority: 8
    conda:
        "../../envs/fit.yaml"
    params:
        settings=settings(*MODELS, "selection_rule", "thorough", "hypotheses"),
        code=code_of("select"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner select {threads} {log:q} <<< {params.job:q}'


rule hierarchical:
    """Fitting the population.

    Learn the population, and each subject's posterior under it.
    """
    input:
        result("trials.tsv", "subjects.tsv", "fits.tsv", "model_comparison.tsv"),
        intermediate("variables.json"),
        raw=raw_files("models"),
    output:
        record("hierarchical"),
        result("hierarchical.tsv", "population.tsv", "population_effects.tsv"),
        intermediate("population_curves.tsv", "hierarchical_scores.tsv"),
        numbers("hierarchical"),
    log:
        log_of("hierarchical"),
    priority: 7
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        settings=settings(*FITTING, "seed", "thorough", "conditions"),
        code=code_of("hierarchical"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner hierarchical {threads} {log:q} <<< {params.job:q}'

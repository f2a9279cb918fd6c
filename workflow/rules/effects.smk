rule effects:
    """Testing the effects.

    Every score and parameter against who the subjects are, and what was done to them.
    """
    input:
        result("subjects.tsv", "fits.tsv", "model_comparison.tsv"),
        intermediate("variables.json", "hierarchical_scores.tsv"),
        raw=raw_files("models"),
    output:
        record("effects"),
        result("effects.tsv"),
        intermediate("task_effects.tsv"),
        numbers("effects"),
    log:
        log_of("effects"),
    priority: 5
    conda:
        "../../envs/stats.yaml"
    params:
        settings=settings(*MODELS, "seed", "conditions", "hypotheses"),
        code=code_of("effects"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner effects {threads} {log:q} <<< {params.job:q}'


rule hypotheses:
    """Checking the hypotheses.

    Each planned test under other models, priors and exclusions.
    """
    input:
        result("subjects.tsv", "effects.tsv"),
        intermediate("refits.tsv", "variables.json"),
        raw=raw_files("models"),
    output:
        record("hypotheses"),
        result("hypotheses.tsv"),
        numbers("hypotheses"),
    log:
        log_of("hypotheses"),
    wildcard_constraints:
        cohort=cohorts_where(lambda settings: settings.get("hypotheses")),
    conda:
        "../../envs/stats.yaml"
    params:
        settings=settings(*MODELS, "seed", "conditions", "hypotheses"),
        code=code_of("hypotheses"),
        job=job_description,
    shell:
        'python -I "$LAUNCHER" steps.runner hypotheses {threads} {log:q} <<< {params.job:q}'

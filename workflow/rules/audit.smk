rule audit:
    """Recompute the statistics of Aberg et al. (2016) from their printed numbers."""
    input:
        request("audit"),
    output:
        record("audit"),
        result("audit.tsv", "statistics.tsv"),
    log:
        log_of("audit"),
    wildcard_constraints:
        cohort="aberg2016",
    priority: 2
    conda:
        "../../envs/stats.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("audit"),
    shell:
        JOB


rule audit_manuscript:
    """Write up the audit."""
    input:
        request("audit_manuscript"),
        result("audit.tsv", "statistics.tsv"),
    output:
        record("audit_manuscript"),
        report(
            "manuscript/{cohort}.pdf",
            caption="../captions/manuscript.rst",
            category="{cohort}",
            subcategory="Manuscript",
        ),
        part("manuscript.json"),
    log:
        log_of("audit_manuscript"),
    wildcard_constraints:
        cohort="aberg2016",
    conda:
        "../../envs/publish.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("audit_manuscript"),
    shell:
        JOB


ruleorder: audit > collect
ruleorder: audit_manuscript > manuscript

"""Running stages under Snakemake: what each depends on, and the record it leaves."""

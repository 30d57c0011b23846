"""One thin entry point per Snakemake rule. Each `run` is handed its inputs and outputs."""

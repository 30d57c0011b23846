# snakemake --workflow-profile slurm
executor: slurm
jobs: 50
cores: 256 # over all jobs
local-cores: 1
scheduler: greedy # plans hundreds of small jobs faster than the default
max-threads: 8 # no more than a node has
retries: 1 # a second attempt gets twice the memory and time
latency-wait: 30 # seconds for a shared file system to show a new file
rerun-incomplete: true
show-failed-logs: true # a job's message does not reach this terminal by itself
default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_account: my-account
  # slurm_partition: my-partition

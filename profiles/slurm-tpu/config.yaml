# snakemake --profile slurm-tpu
# Each rule works out its own memory, time and threads from the size of its work.

# ---- Edit these for your site ----

slurm-no-account: true # delete this line if you set an account below
default-resources:
  slurm_partition: cpu # for every job that uses no accelerator
  longest_runtime: 1440 # minutes, at most the partition's limit; a longer training takes several jobs
  # slurm_account: my-project
set-resources:
  embed_tpu: &tpu # only ELMo, BERT and the Keras LSTM with `device: tpu` come here
    slurm_partition: tpu
    longest_runtime: 1440
    gres: "tpu:1" # as your site names a TPU; delete the line if the partition implies one
  features_tpu: *tpu
  classify_tpu: *tpu

# ---- The rest suits most clusters ----

executor: slurm
jobs: 200 # in the queue at once
local-cores: 2 # downloads, tables and the report run where you started Snakemake
retries: 2 # each asks for half as much memory again, and for twice the time
keep-going: true # a failed job stops only what needs it
latency-wait: 60 # seconds for a shared file system to show a new file

# Jobs of a few seconds are submitted together, and run four at a time.
groups:
  cell: cells
  measure: audits
  probe: probes
group-components:
  cells: 40
  audits: 16
  probes: 16
resources:
  slots: 4
set-resource-scopes:
  slots: local # the limit is for each submission, not for the whole queue

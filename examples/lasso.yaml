# Which of 600 genes predict an illness, from 300 patients? The table is made up, and only the
# first five matter. See docs/penalties.md.
seed: [1, 2, 3, 4, 5]
datasets:
  genes: {source: "builtin:synthetic_genes", split: {test: 0.3}}
models:
  lasso: {l1: auto, select: log_loss, select_rule: one_se, refit: true}
  ridge: {l2: auto, select: log_loss}

seed: 11
datasets:
  houses:
    source: builtin:synthetic_houses
    split:
      test: 0.4
  grades:
    source: builtin:spector
    split:
      test: 0.4
  iris:
    source: builtin:iris
    split:
      test: 0.4
models:
  gamma:
    kind: glm
    family: gamma
    datasets:
    - houses
  poisson:
    kind: glm
    family: poisson
    datasets:
    - grades
  plain:
    kind: logistic
  chosen:
    kind: logistic
    l2:
    - 0.1
    - 1
    select: log_loss
  softmax:
    kind: softmax
    l2: 0.01
  ovr:
    kind: one_vs_rest
figures:
  formats:
  - png
  - pdf
  width: 6.5
  dpi: 200
  font: DejaVu Sans
  font_size: 9.0
  only: null
  metric: null

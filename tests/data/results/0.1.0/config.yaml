seed: 11
datasets:
  d:
    source: d.csv
    split:
      test: 0.4
models:
  a:
    kind: logistic
    l2:
    - 0.1
    - 1
  b, (c):
    kind: logistic
    l2:
    - 0.1
    - 1
    select: log_loss
figures:
  formats:
  - png
  width: 3.0
  dpi: 50
  font: DejaVu Sans
  font_size: 9.0
  only:
  - scores
  metric: null

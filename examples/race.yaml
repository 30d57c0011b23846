# Four solvers of your own against ours, ending in a figure and a table for one column of a paper.
# docs/solvers.md walks through it.
seed: 1..10
gap: [1e-3, 1e-8]
datasets:
  tumours: {source: "builtin:breast_cancer"}
models:
  heavy_ball: {l2: 0.01, solver: "examples/race_solvers.py:heavy_ball", options: {momentum: 0.85}}
  adam: {l2: 0.01, solver: "examples/race_solvers.py:adam", max_iter: 300}
  saga: {l2: 0.01, solver: "examples/race_solvers.py:saga"}
  sklearn: {l2: 0.01, solver: "examples/race_solvers.py:scikit_learn"}
  gd: {l2: 0.01, solver: gd}
  lbfgs: {l2: 0.01, solver: lbfgs}
  newton: {l2: 0.01, solver: newton}
labels:
  models:
    heavy_ball: Heavy ball
    adam: Adam
    saga: SAGA
    sklearn: scikit-learn
    gd: GD
    lbfgs: L-BFGS
    newton: Newton
figures:
  only: [convergence, convergence_time]
  width: 229pt
  font_size: 8
  heading: none
  each:
    convergence: {y: {limits: [1e-12, 1], label: "$f(w) - f^*$"}}
    convergence_time: {y: {limits: [1e-12, 1], label: "$f(w) - f^*$"}}
tables:
  race: &race
    rows: model
    columns: gap
    cells: passes_to_gap
    summary: "median [q1, q3]"
    digits: 0
    bold: best
    width: 229
  race_seconds: {<<: *race, cells: seconds_to_gap, summary: median, digits: 4}

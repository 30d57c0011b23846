# Exercises that count updates, repeat over seeds, or make a method fail. See docs/homework.md.
seed: 1..50
datasets:
  exams: {source: "builtin:synthetic_exams", split: {test: 0}}
  tumours: {source: "builtin:breast_cancer", split: {train: [10, 20, 40, 80, 160, 320]}}
  dose: {source: "builtin:synthetic_dose"}
models:
  pla: {kind: perceptron, pocket: false, datasets: exams}
  pocket: {kind: perceptron, max_updates: 50, datasets: dose}
  ridge: {l2: 0.001, datasets: tumours}
  newton: {solver: newton, line_search: [true, false], start: [3, -1], max_iter: 12, datasets: dose}
figures:
  only: [update_counts, mistakes, learning_curve, convergence]
  metric: error_rate
  each:
    convergence: {cost: iterations, x: {scale: linear}}

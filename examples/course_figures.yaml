# The classic figures of a first course, each from real fits on small made-up datasets:
#   snakemake --cores all --configfile examples/course_figures.yaml
# docs/course-figures.md says what to see in each.

seed: 11
split: {test: 0} # fit all rows, as on a blackboard

datasets:
  tumours: {source: "builtin:synthetic_tumours", task: binary}
  tumours_far: {source: "builtin:synthetic_tumours_far", task: binary} # one more row, far out
  dose: {source: "builtin:synthetic_dose", task: binary}
  signs: {source: "builtin:synthetic_signs", task: binary}
  exams: {source: "builtin:synthetic_exams", task: binary}
  corners: {source: "builtin:synthetic_corners", task: multiclass}
  bands: {source: "builtin:synthetic_bands", task: multiclass}
  ring: {source: "builtin:synthetic_ring", task: binary, polynomial: [1, 2, 6]}
  houses: {source: "builtin:synthetic_houses", task: regression}
  homes: {source: "builtin:synthetic_homes", task: regression} # by area and bedrooms
  wave: {source: "builtin:synthetic_wave", task: regression, split: {test: 0.4}}

models:
  # The sigmoid, the step, and least squares as a classifier.
  logistic: {kind: logistic, datasets: [tumours, tumours_far]}
  perceptron: {kind: perceptron, datasets: [tumours, tumours_far, exams]}
  least_squares: {kind: linear, datasets: [tumours, tumours_far, houses, wave]}

  # Steps of fixed length, SGD, Newton, and learning rates that are too small, right and too large.
  # Unscaled, the solvers see the same contours as the figures show.
  normalized:
    <<: &walk {datasets: [dose], standardize: false, max_iter: 150}
    solver: gd
    step: normalized
    learning_rate: 0.3
  sgd:
    <<: [*walk, &plain_sgd {solver: sgd, schedule: constant, average: false}]
    learning_rate: 0.15
    max_updates: 600 # every one is recorded
  newton: {solver: newton, datasets: [dose]}
  gd: {<<: *walk, solver: gd, learning_rate: [0.2, 3, 10]}

  # Unscaled and without an intercept, each update is w ← w ± x.
  by_hand: {kind: perceptron, trace: updates, standardize: false, intercept: false, datasets: [signs]}
  # With one coefficient, each step follows a tangent.
  newton_slope: {solver: newton, intercept: false, start: 1.8, line_search: false, datasets: [dose]}

  ovr: {kind: one_vs_rest, datasets: [corners, bands]}
  softmax: {kind: softmax, datasets: [bands]}

  # Three routes to one least-squares fit.
  batch_lms: {kind: linear, solver: gd, learning_rate: 0.3, datasets: [homes]}
  stochastic_lms: {<<: *plain_sgd, kind: linear, learning_rate: 0.02, max_updates: 1000, datasets: [homes]}
  normal: {kind: linear, solver: normal, datasets: [homes]}

  curved: {kind: logistic, l2: 0.00001, datasets: [ring]}
  local: {kind: local, tau: [0.02, 0.15, 1], datasets: [wave]}

figures:
  only:
    [sigmoid, fitted_curves, far_point, boundaries, one_vs_rest, perceptron_update, perceptron_steps,
     descent_paths, sgd_path, lms, newton_steps, learning_rates]

labels:
  datasets: {tumours_far: tumours and a far one}
  models:
    logistic: Logistic
    perceptron: Perceptron
    least_squares: Least squares
    by_hand: Perceptron
    gd: GD
    normalized: Normalised GD
    sgd: SGD
    newton: Newton
    newton_slope: Newton, no intercept
    batch_lms: Batch LMS
    stochastic_lms: Stochastic LMS
    normal: Normal equations
    ovr: One-vs-rest
    softmax: Softmax
    curved: Logistic
    local: Local
  columns:
    size_cm: Size (cm)
    diagnosis: Diagnosis
    log_dose: log dose
    responds: Responds
    admitted: Outcome
    passes: Part
    exam_1: Exam 1
    exam_2: Exam 2
    test_1: Test 1
    test_2: Test 2
    x1: $x_1$
    x2: $x_2$
    area_m2: Area (m²)
    bedrooms: Bedrooms
    price_thousands: Price (thousands)
  levels:
    sign: {negative: −1, positive: +1}
    responds: {0: no, 1: yes}
    admitted: {no: rejected, yes: admitted}
    passes: {no: fails, yes: passes}
  learning_rate: rate

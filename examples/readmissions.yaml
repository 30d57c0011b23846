# Who is back in hospital within 30 days? From a file to the tables and figures of a paper.
# The patients are made up. See docs/inference.md.
split: {test: 0} # estimates should use all rows
datasets:
  patients:
    source: examples/data/readmissions.csv
    target: readmitted
    cluster: hospital # patients of one hospital are alike
    missing: drop
models:
  adjusted:
    formula: readmitted ~ age + sex + insurance + diabetes + log(stay_days)
    crude: true
  full:
    formula: readmitted ~ age + sex + insurance + diabetes + log(stay_days) + ns(bmi, df=3)
    against: adjusted
    effects: [age, bmi, insurance]
figures: {only: [forest, response, agreement]}

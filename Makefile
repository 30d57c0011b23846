PYTHON ?= python3
# The variable is for pyenv, which would go by .python-version.
PYTHON_FOR_PEERS ?= PYENV_VERSION=3.12 python3.12
BIN := .venv/bin
READY := .venv/.ready

.PHONY: all test test-spark test-browser test-slurm lint check-published check-wheel publish bench bench-features

all: $(READY) ## run the default experiment
	$(BIN)/snakemake --cores all

test: $(READY) ## all tests that need neither Spark, Slurm nor a browser
	$(BIN)/pytest -q -n 2 --dist loadfile --ignore tests/spark --ignore tests/browser

test-spark: .venv/.spark ## needs Java 17 or later
	$(BIN)/pytest -q tests/spark

test-browser: .venv/.browser ## needs chromium, and pdftotext from poppler-utils
	$(BIN)/pytest -q tests/browser

test-slurm: $(READY) ## needs root, slurm-wlm and munge
	$(BIN)/pip install -q -c requirements.txt -e '.[slurm]'
	tests/slurm/one-node

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/python .ci/lint_workflow.py

check-published: all ## hold results/published/ to a fresh run
	$(BIN)/logitlab compare results/published results/default

check-wheel: $(READY) ## install the wheel elsewhere, and use it as a newcomer would
	bash .ci/wheel $(BIN)/python

publish: all ## refresh results/published/, with the figures that the docs show
	$(BIN)/snakemake figures --configfile examples/sweep.yaml
	$(BIN)/snakemake figures --configfile examples/lasso.yaml
	$(BIN)/snakemake figures --configfile examples/readmissions.yaml
	$(BIN)/python -m logitlab.report.publish results/default results/published \
		results/default/figures/votes/convergence.png results/sweep/figures/tumours/sweep.png \
		results/lasso/figures/genes/l1_path.png \
		results/readmissions/figures/patients/forest.png \
		results/readmissions/figures/patients/response.png

bench: .venv/.peers ## us and the peers, side by side; results go to results/benchmark/
	$(BIN)/python -m benchmarks $(CASES)

bench-features: $(READY) ## each feature through each interface, at two sizes
	$(BIN)/python -m benchmarks.features $(CASES)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	$(BIN)/python -m compileall -q src # as pip does for all that is not editable
	touch $@

.venv/.spark: $(READY)
	$(BIN)/pip install -q -c requirements.txt -e '.[spark]'
	touch $@

.venv/.browser: $(READY)
	$(BIN)/pip install -q -c requirements.txt -e '.[browser]'
	touch $@

# The newest Python for which all peers have builds is 3.12. One that has none is left out.
.venv/.peers: $(READY)
	$(PYTHON_FOR_PEERS) -m venv .venv/peers
	.venv/peers/bin/pip install -q pandas numba 'scikit-learn<1.10' # for liblinear's speed; for oneDAL
	for peer in glum liblinear-official scikit-learn-intelex snapml; do \
		.venv/peers/bin/pip install -q $$peer || true; done
	$(PYTHON_FOR_PEERS) -m venv .venv/adelie # it needs NumPy 1
	.venv/adelie/bin/pip install -q adelie || rm -r .venv/adelie
	touch $@

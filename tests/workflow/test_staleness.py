"""Nothing is stale, and nothing reruns needlessly. Each test changes a finished project's copy."""

import ast
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions, version

import pytest
import yaml
from support import ROOT, SMALL, Results, contents, jobs_in, run_steps, snakemake

from logitlab.cli import main
from logitlab.pipeline.fingerprints import LIBRARIES

WRITING = {"begin", "provenance", "write_tables", "verdict", "draw_figures", "write_report"}
FITTING = WRITING | {"fit", "score", "check"}
EVERYTHING = FITTING | {"load", "split"}


@pytest.fixture
def source(tmp_path):
    """A copy of the package to edit, which `due` uses."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "src", tmp_path / "src", ignore=ignored)


def importing_first(folder):
    """The environment, with this folder ahead of any PYTHONPATH that the tests run under."""
    folders = filter(None, (str(folder), os.environ.get("PYTHONPATH")))
    return os.environ | {"PYTHONPATH": os.pathsep.join(folders)}


def due(project, *targets, copies=False):
    env = importing_first(project.parent / "src")
    run = snakemake(project, *targets, "--dry-run", env=env)
    assert run.returncode == 0, run.stdout
    rules = set(re.findall(r"(?m)^(?:local)?(?:rule|checkpoint) (\w+):", run.stdout))
    unseen = ("all", "cache") if copies else ("all", "cache", "place_", "save_")
    return {rule for rule in rules if not rule.startswith(unseen)}


def append(path, text="\n# edited\n"):
    path.write_text(path.read_text() + text)


def configure(project, **keys):
    (project / "config.yaml").write_text(yaml.safe_dump(SMALL | keys, sort_keys=False))


def computed(project, model):
    log = (project / f"results/default/logs/d/{model}/fit.log").read_text()
    return int(re.search(r"(\d+) to compute", log)[1])


def test_moving_touching_and_commenting_rerun_nothing(project, source):
    (project / "d.csv").touch()
    (source / "logitlab/core/solvers/newton.py").touch()
    append(project / "config.yaml")
    assert due(project, copies=True) == set()


def test_a_large_source_counts_by_its_content_and_not_its_time(tmp_path):
    data = tmp_path / "d.csv"
    data.write_text("x,note,y\n" + "".join(f"{i % 7},{'a' * 9000},{i % 2}\n" for i in range(150)))
    config = SMALL | {"datasets": {"d": {"source": "d.csv", "drop": "note"}}}
    table, begun = "results/default/work/datasets/d/table", "results/default/work/begun"
    assert data.stat().st_size > 2**20
    assert snakemake(tmp_path, table, begun, config=config).returncode == 0
    old = data.stat().st_mtime_ns
    data.touch()
    assert due(tmp_path, table, begun) == set()
    data.write_text(data.read_text().replace("\n3,", "\n4,"))
    os.utime(data, ns=(old, old))
    assert due(tmp_path, table) == {"load"}


@pytest.mark.parametrize("lost", [".snakemake", "results/default/work"])
def test_a_file_asked_for_by_name_is_not_stale_when_records_are_lost(project, lost):
    shutil.rmtree(project / lost)
    configure(project, models=SMALL["models"] | {"a": {"l2": [0.1, 1], "intercept": False}})
    assert snakemake(project, "results/default/tables/coefficients.csv").returncode == 0
    terms = [row["term"] for row in Results(project / "results/default").rows("coefficients")]
    assert terms[:4] == ["x1", "x2", "x3", "x1"]
    assert computed(project, "b~ (c)") == (lost != ".snakemake")


@pytest.mark.parametrize(
    ("edited", "rules"),
    [("core/solvers/newton.py", FITTING), ("report/figures/__init__.py", WRITING)],
)
def test_editing_code_reruns_what_uses_it(project, source, edited, rules):
    append(source / "logitlab" / edited)
    assert due(project) == rules


@pytest.mark.parametrize(("library", "rules"), [("clevercsv", {"load"}), ("numba", {"fit"})])
def test_upgrading_a_library_reruns_what_uses_it(project, source, library, rules):
    newer = source / f"{library}-{version(library)}.post1.dist-info"
    newer.mkdir()
    (newer / "METADATA").write_text(f"Name: {library}\nVersion: {version(library)}.post1\n")
    assert due(project) & {"load", "fit"} == rules


def test_every_library_that_is_imported_has_a_fingerprint_or_cannot_change_a_result():
    harmless = {"logitlab", "platformdirs", "requests", "tabulate", "threadpoolctl", "tqdm"}
    imported = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    homes = packages_distributions()
    names = {homes.get(module, [module])[0] for module in imported - sys.stdlib_module_names}
    used = {name.lower().replace("_", "-") for name in names}
    assert "numba" in used and used - {"urllib3", *harmless, *LIBRARIES} == set()


def test_another_style_or_a_deleted_figure_refits_nothing(project):
    (project / "results/default/figures/d/roc.png").unlink()
    (project / "results/default/models/d/a/l2=1.json").unlink()
    assert due(project, copies=True) == {"place_figure", "save_models"}
    configure(project, figures={"formats": ["svg"]})
    assert due(project) == WRITING


def test_what_was_truncated_or_edited_is_made_again_and_reaches_nothing(project):
    results = project / "results/default"
    before = contents(results, without=("work/", "logs/", ".manifest", "timing"))
    edited = results / "models/d/b, (c)/model.json"
    edited.write_text(edited.read_text().replace('"theta": [[', '"theta": [[1e-9, '))
    cached = [path for path in results.glob("work/cache/*/d/**/*") if path.is_file()]
    record = results / "work/datasets/d/fits/a/entry"
    for path in (results / "tables/precision.md", record, *cached):
        path.write_bytes(path.read_bytes()[:70])
    run = snakemake(project)
    assert run.returncode == 0, run.stdout
    assert len(cached) >= 4 and computed(project, "a") == 1
    assert contents(results, without=("work/", "logs/", ".manifest", "timing")) == before


def test_a_file_that_has_left_the_config_is_refused_and_not_handed_on(project):
    configure(project, models={"a": {"l2": [0.1]}}, figures={"formats": "png"})
    gone = ["models/d/a/l2=1.json", "figures/d/roc.pdf", "predictions/d/b, (c).csv"]
    planned = snakemake(project, *(f"results/default/{name}" for name in gone), "-n").stdout
    (refused,) = re.findall(r"refuse_outdated:\n.*\n +output: (.*)", planned)
    assert all(name in refused for name in gone) and not re.search(r"l2=0\.1|\.png", refused)
    run = snakemake(project, f"results/default/{gone[0]}")
    assert run.returncode and "no longer makes" in run.stdout.splitlines()[-1]


def test_a_dry_run_and_a_refused_run_change_nothing(project):
    before = contents(project / "results")
    assert snakemake(project, "-n", "--config", "seed=5").returncode == 0
    (project / ".snakemake/locks/0.output.lock").write_text("results/default/provenance.json\n")
    assert "cannot be locked" in snakemake(project, "--config", "seed=5").stdout
    assert contents(project / "results") == before
    assert due(project, copies=True) == set()


def test_touch_cannot_pass_old_results_off_as_new(project):
    configure(project, seed=5)
    run = snakemake(project, "--touch")
    assert run.returncode and "--touch" in run.stdout.splitlines()[-1]
    assert "split" in due(project)


def test_a_failed_run_leaves_the_old_results_and_does_not_pass_for_finished(project, finished):
    results = project / "results/default"
    before = contents(results, without=("work/", "logs/"))
    configure(project, seed=5, models={"a": {"kind": "glm", "family": "gamma", "datasets": ["d"]}})
    run = snakemake(project)
    assert run.returncode and run.stdout.splitlines()[-1].startswith("Error in dataset d, model a:")
    assert contents(results, without=("work/", "logs/")) == before
    assert main(["compare", str(finished / "results/default"), str(results)]) == 2

    configure(project)
    assert snakemake(project, "tables").returncode == 0
    assert main(["compare", str(finished / "results/default"), str(results)]) == 0


def test_a_full_disk_fails_plainly_and_leaves_no_half_of_a_file(project):
    whole = contents(run_steps(project, SMALL | {"models": {"a": {}}}).folder / "tables")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3_000, 3_000))"
    steps = f"support.Steps({SMALL | {'models': {'a': {}}}})"
    code = f"import support; {limit}; {steps}.write_results()"
    env = importing_first(ROOT / "tests")
    command = [sys.executable, "-B", "-c", code]
    run = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    assert "StepFailed: Error: [Errno 27] File too large" in run.stderr
    left = contents(project / "results/default/tables")
    assert left and left.items() < whole.items()


@pytest.mark.parametrize("flags", [["--forcerun", "fit"], ["--forceall"]])
def test_forcing_really_refits(project, flags):
    run = snakemake(project, "results/default/work/datasets/d/fits/a", *flags)
    assert jobs_in(run).count("fit d a") == 1 and computed(project, "a") == 1

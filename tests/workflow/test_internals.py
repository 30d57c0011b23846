"""What we use of Snakemake beyond its documented interface still does what we take it to."""

import json

from support import ROOT, snakemake

INNER = """
from logitlab.pipeline.internals import Internals
inner = Internals(workflow)
"""
OUTER = """
import json, logging, threading
from pathlib import Path
from logitlab.pipeline.internals import Internals

module lab:
    snakefile: "inner.smk"
    prefix: "in/side"

use rule * from lab

outer = Internals(workflow)
outer.hide_secrets()
seen = {
    "modules": [outer.is_module, lab.inner.is_module],
    "prefixes": [str(outer.prefix), str(lab.inner.prefix)],
    "config": [[path.name for path in outer.config_files], outer.config_overrides["size"]],
    "cores": outer.cores,
    "embedded": [Path(path).name for path in workflow.configfiles],
}

def look(wildcards):
    seen["made"] = [outer.is_made_by_a_rule(Path(name)) for name in ("a.txt", "a.csv")]
    seen["forced"] = [outer.is_forced(rule) for rule in (rules.all, rules.text)]
    seen["time"] = outer.time_made(Path("a.txt"))
    outer.force([Path("b.txt")])
    return ["a.txt", "b.txt"]

rule all:
    default_target: True
    input: look

rule text:
    output: touch("{name}.txt")

onstart:
    seen["due"] = sorted(outer.due_jobs())
    outer.filter_local_log(logging.Filter("nothing passes"))

onsuccess:
    timers = [thread for thread in threading.enumerate() if isinstance(thread, threading.Timer)]
    outer.cancel_timers()
    seen["waiting"] = [timer for timer in timers if not timer.finished.is_set()]
    Path("seen.json").write_text(json.dumps(seen))
"""


def test_internals(tmp_path):
    secret = "url=https://user:MADEUP@example.org/d.csv"
    files = {
        "Snakefile": OUTER,
        "inner.smk": INNER,
        "open.yaml": "a: 1",
        "shut.yaml": f"b: {secret}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def seen(*flags):
        flags += ("-c1", "--configfile", "open.yaml", "shut.yaml", "--config", "size=2", secret)
        run = snakemake(tmp_path, *flags, snakefile=tmp_path / "Snakefile")
        assert run.returncode == 0 and "Command:" in run.stdout, run.stdout
        assert "MADEUP" not in run.stdout and "Finished" not in run.stdout
        return json.loads((tmp_path / "seen.json").read_text())

    assert seen("--forcerun", "text") == {
        "modules": [False, True],
        "prefixes": [".", "in/side"],
        "config": [["open.yaml", "shut.yaml"], 2],
        "cores": 1,
        "embedded": ["open.yaml"],
        "made": [True, False],
        "forced": [False, True],
        "time": None,
        "due": [["all"], ["text", "a"], ["text", "b"]],
        "waiting": [],
    }
    again = seen()
    assert again["due"] == [["all"], ["text", "b"]]
    assert again["time"] == (tmp_path / "a.txt").stat().st_mtime


def test_no_rule_file_reaches_into_the_workflow_object():
    text = "".join(
        path.read_text() for path in [ROOT / "Snakefile", *ROOT.glob("workflow/*/*.smk")]
    )
    assert "workflow." not in text

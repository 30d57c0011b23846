"""One small project, run once. Tests change copies of it."""

import shutil

import pytest
from support import SMALL, problem, snakemake, write_table


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_table(folder / "d.csv", *problem()[:2])
    run = snakemake(folder, "--cores", "2", config=SMALL)
    assert run.returncode == 0, run.stdout
    (folder / "terminal.txt").write_text(run.stdout)
    return folder


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")

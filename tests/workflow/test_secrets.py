"""Downloads in a real run: an address's secrets reach no output, and a bad file does not stick."""

import base64
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from support import SMALL, Results, contents, problem, snakemake, write_table

from logitlab.cli import main


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        login = base64.b64decode(self.headers["Authorization"].split()[1])
        self.send_response(200 if login == b"MADEUP0:MADEUP1" else 401)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_from_a_bad_start_to_the_reports(server, tmp_path):
    write_table(tmp_path / "served.csv", *problem()[:2])
    host = f"127.0.0.1:{server.server_port}"
    source, test = (f"http://MADEUP0:MADEUP1@{host}/{x}.csv?token=MADEUP2#MADEUP3" for x in "dt")
    config = SMALL | {"datasets": {"d": {"source": source, "target": "y"}}, "models": {"a": {}}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(config))
    flags = "--configfile", "mine.yaml", "--config", f"datasets={{d: {{test_source: '{test}'}}}}"
    said = []

    def run(*words):
        said.append(snakemake(tmp_path, *words, *flags))
        return said[-1].returncode

    server.body = b"error,MADEUP2\nexpired,sorry\n"
    assert run("-p") and "no column 'y'" in said[-1].stdout
    server.body = (tmp_path / "served.csv").read_bytes()
    assert run() == 0, said[-1].stdout
    results = Results(tmp_path / "results/mine")
    assert results.one("data")["rows_read"] == "400"
    assert run("--report", "report.zip") == 0, said[-1].stdout

    server.asked.clear()
    (stored,) = tmp_path.glob("results/.downloads/*/d.csv")
    stored.write_bytes(server.body[: server.body.index(b"\n", 3000) + 1])
    assert run("results/mine/work/datasets/d/table", "--forceall") == 0
    assert server.asked == ["/d.csv?token=MADEUP2"] and stored.read_bytes() == server.body

    zipfile.ZipFile(tmp_path / "report.zip").extractall(tmp_path / "unzipped")
    written = contents(tmp_path, without=["mine.yaml"])
    assert any(name.startswith(".snakemake/metadata") for name in written)
    assert [name for name, text in written.items() if b"MADEUP" in text + name.encode()] == []
    assert not any("MADEUP" in run.stdout for run in said)
    assert f"http://***@{host}/t.csv?***#***".encode() in written["results/mine/config.yaml"]


@pytest.mark.parametrize(
    "datasets",
    [
        "{d: 'https://a:MADEUP@example.org/d.csv'}",
        "['https://example.org/d.csv?key=MADEUP']",
        "{d: {source: ['https://a:MADEUP@example.org/d.csv']}}",
        "{d: {source: 'ftp://a:MADEUP@example.org/d.csv'}}",
    ],
)
def test_a_mistake_in_the_config_is_named_without_them(tmp_path, datasets):
    (tmp_path / "config.yaml").write_text(f"datasets: {datasets}")
    run = snakemake(tmp_path, "-n")
    assert run.returncode and re.search(r"Error.*\*\*\*", run.stdout) and "MADEUP" not in run.stdout


def test_init_names_no_folder_after_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "https://example.org/export?token=MADEUP"]) == 0
    assert list(yaml.safe_load((tmp_path / "config.yaml").read_text())["datasets"]) == ["export"]

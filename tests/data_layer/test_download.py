"""Downloads, from a server on loopback."""

import gzip
import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from logitlab.data import download as module
from logitlab.data.download import download, keep
from logitlab.errors import InputError
from logitlab.urls import Url, shown, without_secrets

BODY = b"a,y\n1,0\n2,1\n"
PACKED = gzip.compress(BODY)
SENT = {"wrong": BODY.upper(), "encoded": PACKED, "twice": gzip.compress(PACKED)}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Answers as the next word of the server's script says."""

    def do_GET(self):
        action = self.server.script.pop(0)
        if action == "silent":
            threading.Event().wait(0.3)
            return
        body = SENT.get(action, BODY)
        self.send_response(404 if action == "absent" else 200)
        if action != "unsized":
            self.send_header("Content-Length", str(len(body) + 9 * (action == "cut")))
        if action in ("encoded", "twice"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda _: None)  # between retries
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.2)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder = f"http://a:MADEUP@127.0.0.1:{server.server_port}/files"
        server.url = Url(f"{server.folder}/..%2Fmy%20data.csv.gz?v=MADEUP")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(tmp_path):
    return lambda url, expected: download(url, expected, tmp_path / "store", tmp_path / url.key)


@pytest.mark.parametrize("expected", [sha256(BODY).upper(), None])
@pytest.mark.parametrize("script", [["whole"], ["unsized"], ["cut", "absent", "whole"]])
def test_a_file_is_fetched_once(server, tmp_path, fetch, script, expected):
    server.script = [*script, "unused"]
    path = fetch(server.url, expected)
    assert (path.name, path.read_bytes()) == ("my_data.csv.gz", BODY)
    assert path.is_relative_to(tmp_path)
    keep(path, tmp_path / "store")
    path.unlink()
    assert fetch(server.url, expected).read_bytes() == BODY
    assert server.script == ["unused"]


def test_a_file_that_has_not_proved_itself_is_fetched_again(server, fetch):
    server.script = ["wrong", "whole"]
    assert [fetch(server.url, None).read_bytes() for _ in range(2)] == [BODY.upper(), BODY]


@pytest.mark.parametrize("expected", [sha256(BODY), None])
@pytest.mark.parametrize("damaged", [BODY[:8], BODY.replace(b"2", b"3")])
def test_a_stored_file_that_has_changed_is_fetched_again(
    server, tmp_path, fetch, damaged, expected
):
    server.script = ["whole", "whole"]
    keep(fetch(server.url, expected), tmp_path / "store")
    (tmp_path / "store" / server.url.key / server.url.file_name).write_bytes(damaged)
    assert fetch(server.url, expected).read_bytes() == BODY


@pytest.mark.parametrize("has_hash", [True, False])
@pytest.mark.parametrize(
    ("name", "action", "file"),
    [("d.csv.gz", "encoded", PACKED), ("d.csv.gz", "twice", PACKED), ("d.csv", "encoded", BODY)],
    ids=["as it is", "packed again", "packed on the way"],
)
def test_content_encoding_gives_the_published_file(server, fetch, name, action, file, has_hash):
    server.script = [action]
    url = Url(f"{server.folder}/{name}")
    assert fetch(url, sha256(file) if has_hash else None).read_bytes() == file


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("absent", "404"),
        ("cut", "broke"),
        ("silent", "did not answer"),
        ("wrong", sha256(BODY.upper())),
    ],
)
def test_a_failure_leaves_no_file(server, tmp_path, fetch, action, message):
    server.script = [action] * 3
    with pytest.raises(InputError, match=message) as caught:
        fetch(server.url, sha256(BODY))
    assert "MADEUP" not in str(caught.value) and caught.value.__context__ is None
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_address_from_a_resolved_config_asks_for_its_secrets(server, fetch):
    with pytest.raises(InputError, match="Put it back"):
        fetch(Url(str(server.url)), None)


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("https://example.org/a@1/d.csv", "https://example.org/a@1/d.csv"),
        ("https://token@example.org:8/d.csv?a=b@c", "https://***@example.org:8/d.csv?***"),
        ("HTTP://me@home:p@ss@[::1]:80/d#x?y", "HTTP://***@[::1]:80/d#***"),
        ("https://me:p/s?s#@example.org/d.csv", "https://***@example.org/d.csv"),
        ("https://me:it's so@example.org?q=a b", "https://***@example.org?***"),
        ("data/what?#.csv", "data/what?#.csv"),
    ],
)
def test_what_is_shown_of_an_address(address, public):
    assert shown(address) == shown(public) == public
    assert without_secrets(f"got {address!r}.") in (f"got '{public}'.", f'got "{public}".')


def test_queries_and_users_tell_downloads_apart_but_passwords_do_not():
    places = ["a:1@h/d?id=1", "a:2@h/d?id=1", "b:1@h/d?id=1", "a:1@h/d?id=2"]
    first, same, *others = (Url(f"https://{place}").key for place in places)
    assert first == same and len({first, *others}) == 3

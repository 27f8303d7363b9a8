"""Inputs at URLs, from a server that the tests start on the loopback interface."""

import gzip
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import enuf
from enuf.base.files import find_files, open_input
from enuf.base.urls import version_of

TEXT = b"the cat sat\nthe dog sat\n"
RUNS = b"examples,accuracy\n500,61.2\n1000,68.0\n2000,72.9\n"


class Handler(BaseHTTPRequestHandler):
    """Like many servers, it ignores a request for a range."""

    def do_HEAD(self):
        status, body, headers = self.server.pages.get(self.path, (404, b"", {}))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(peer):
    """serve(path, body) gives the URL."""
    peer("fsspec"), peer("aiohttp")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages = {}

        def add(path, body=b"", status=200, **headers):
            titled = {name.replace("_", "-"): value for name, value in headers.items()}
            server.pages[path] = status, body, titled
            return f"http://127.0.0.1:{server.server_port}{path}"

        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield add
        server.shutdown()


def content(path):
    with open_input(path) as file:
        return file.read()


def test_a_server_need_not_send_ranges(serve):
    large = TEXT * 500_000  # more than one of fsspec's blocks
    assert content(serve("/a.txt", large)) == large
    assert content(serve("/a.txt.gz", gzip.compress(large))) == large


@pytest.mark.parametrize(
    ("status", "said"), [(403, "403 Forbidden"), (503, "503 Service"), (404, "no such file|404")]
)
def test_a_refusal_is_one_line(status, said, serve):
    with pytest.raises(enuf.DataError, match=rf"a\.txt: .*({said})"):
        enuf.train(serve("/a.txt", status=status))


def test_a_download_that_breaks_off_is_refused(serve):
    with pytest.raises(enuf.DataError, match="payload is not completed"):
        enuf.train(serve("/a.txt", TEXT, Content_Length=999))


def test_a_folders_index_is_not_its_text(serve):
    index = serve("/texts/", b'<a href="a.txt">a.txt</a>', Content_Type="text/html")
    for url in index, serve("/texts", status=301, Location=index):
        with pytest.raises(enuf.DataError, match="lists a folder"):
            enuf.train(url)


@pytest.mark.parametrize(
    "path",
    ["/r.csv?download=true", "/a//r.csv?next=https://b/c.txt/", f"/r.csv?signature={'f' * 600}"],
    ids=["a query", "slashes", "signed"],
)
def test_a_url_is_sent_as_it_was_typed(path, serve, cli):
    url = serve(path, RUNS)
    assert json.loads(cli("forecast", "--curve", url, "--json").out)["instances"] == 2000
    assert enuf.read_table(url).names == ["examples", "accuracy"]


def test_the_format_is_that_of_the_file_and_not_of_the_query(serve):
    url = serve("/r.csv?download=true", b"id,text\n7,the cat sat\n8,the dog sat\n")
    assert enuf.train(url).sizes == enuf.train(["the cat sat", "the dog sat"]).sizes


def test_members_of_an_archive(serve, cli, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in "texts/b.txt", "texts/a.txt", "__MACOSX/texts/._a.txt":
            archive.writestr(name, name)
    (path := tmp_path / "all.zip").write_bytes(packed.getvalue())
    assert content(f"zip://texts/a.txt::{path}") == b"texts/a.txt"
    served = serve("/all.zip", packed.getvalue())
    with pytest.raises(enuf.DataError, match="put simplecache:: before http"):
        content(f"zip://texts/a.txt::{served}")
    assert content(f"zip://texts/a.txt::simplecache::{served}") == b"texts/a.txt"
    for url in f"zip://::{path}", f"zip://texts::{path.as_uri()}":
        assert list(map(content, find_files(url))) == [b"texts/a.txt", b"texts/b.txt"]
        assert cli("train", url, "-o", tmp_path / "m.enuf").status == 0
    with pytest.raises(enuf.DataError, match="not a zip file"):
        enuf.train(f"zip://a.txt::simplecache::{serve('/bad.zip', TEXT)}")


def test_a_changed_file_has_another_version(serve):
    first = version_of(serve("/a.txt", TEXT, ETag='"1"'))
    assert first == version_of(serve("/a.txt", TEXT, ETag='"1"'))
    assert first != version_of(serve("/a.txt", TEXT.upper(), ETag='"2"'))
    assert version_of(serve("/a.txt", TEXT)) is None


def test_a_resumed_build_reads_a_changed_file_again(serve, tmp_path):
    def stop(stage, _):
        if stage.startswith("merging"):
            raise KeyboardInterrupt

    old = " ".join(f"w{i % 997} v{i % 991}" + "\n" * (i % 6 == 0) for i in range(50_000)).encode()
    options = {"output": tmp_path / "m.enuf", "memory": "2M", "resumable": True}
    with pytest.raises(KeyboardInterrupt):
        enuf.train(serve("/a.txt", old), progress=stop, **options)
    model = enuf.train(serve("/a.txt", old.upper()), **options)
    assert model.log10("W1 V1") > model.log10("w1 v1")


def test_what_cannot_be_at_a_url_says_so(serve, cli):
    assert "download it first" in cli("info", serve("/m.enuf", b"x")).err
    url = serve("/a.txt", TEXT)
    assert "must be a local file" in cli("train", url, "-o", "memory://m.enuf").err
    with pytest.raises(enuf.DataError, match="/scratch: "):
        enuf.train([TEXT.decode()] * 20_000, memory="1M", scratch=serve("/scratch", status=403))

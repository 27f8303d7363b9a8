"""The same tasks on a Dask cluster, and on stores that fsspec reaches."""

import gzip
import os
import signal
import socket
from contextlib import contextmanager

import pytest

import enuf
from enuf.scale import workers


@contextmanager
def cluster_of(dask, count):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # its status port, not 8787
    with (
        dask.LocalCluster(n_workers=count, threads_per_worker=1, **options) as cluster,
        dask.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def client(peer):
    with cluster_of(peer("distributed"), 2) as connected:
        yield connected


def test_a_cluster_gives_the_same_model(cli, client, corpus, expected, tmp_path):
    output, address = tmp_path / "m.enuf", client.scheduler.address
    done = cli(
        "train", corpus, "-o", output, "--scheduler", address, "--scratch", tmp_path.as_uri()
    )
    assert done.status == 0
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]


def test_workers_that_cannot_see_the_scratch_folder_are_found_out(client, corpus):
    with pytest.raises(enuf.DataError, match="cannot see this folder"):
        enuf.train(corpus, scheduler=client, scratch="memory://only-here")


def test_a_killed_worker_changes_nothing(client, corpus, expected, tmp_path):
    alive, output = list(client.run(os.getpid).values()), tmp_path / "m.enuf"

    def progress(stage, _):
        if stage == "merging order 3" and len(alive) == 2:
            os.kill(alive.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    enuf.train(corpus, output=output, scheduler=client, memory="2M", progress=progress)
    assert len(alive) == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]


def test_losing_the_last_worker_ends_the_build(peer, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_WORKER_SECONDS", 0.2)
    monkeypatch.setattr(workers, "_WATCH_SECONDS", 0.2)
    with cluster_of(peer("distributed"), 1) as alone:

        def progress(stage, _):
            if stage == "merging order 2" and alone.cluster.workers:
                alone.cluster.scale(0)
                alone.cluster.sync(alone.cluster._correct_state)

        with pytest.raises(enuf.DataError, match=r"has had no workers for 0\.2 seconds"):
            enuf.train(
                corpus, output=tmp_path / "m.enuf", scheduler=alone, memory="2M", progress=progress
            )
    assert not any(tmp_path.iterdir())


def test_no_scheduler_is_one_line(cli, peer, corpus, tmp_path, monkeypatch):
    peer("distributed")
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:  # it holds the port, and never listens
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = cli("train", corpus, "-o", tmp_path / "m.enuf", "--scheduler", address)
    assert done.status == 1
    assert done.err == f"enuf: {address}: no Dask scheduler answers at this address\n"


def test_inputs_and_scratch_can_be_urls(cli, peer, corpus, expected, tmp_path):
    store, output = peer("fsspec").filesystem("memory"), tmp_path / "m.enuf"
    store.pipe({"/texts/a.txt.gz": gzip.compress(corpus.read_bytes()), "/texts/.hidden": b"x"})
    options = "-o", output, "--memory", "4M", "--scratch", "memory://scratch"
    assert cli("train", "memory://texts", *options).status == 0
    assert output.read_bytes() == expected
    assert store.find("/scratch") == []
    missing = cli("train", "memory://texts/b.txt", *options)
    assert missing.err == "enuf: memory://texts/b.txt: no such file or directory\n"
    assert "unheard" in cli("train", "unheard://texts", *options).err
    store.rm("/texts", recursive=True)


def test_a_file_url_is_a_file(peer, corpus, tmp_path):
    peer("fsspec")
    assert enuf.train(corpus.parent.as_uri()).sizes == enuf.train(corpus).sizes

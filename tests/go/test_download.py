import functools
import hashlib
import http.server
import shutil
import threading
from types import SimpleNamespace

import pytest

import bioclust as bc
from bioclust.datasets import _download


@pytest.fixture
def host(tmp_path, monkeypatch):
    """An empty server on the loopback interface, in place of the real host."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    folder = tmp_path / "host"
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(_download, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for source, _ in _download._FILES.values():
            (folder / source).parent.mkdir(parents=True, exist_ok=True)
        yield SimpleNamespace(folder=folder, requests=requests)
        server.shutdown()


@pytest.fixture
def stocked(host, monkeypatch):
    """The server with stand-ins for the files, each holding its own name."""
    for name, (source, _) in _download._FILES.items():
        (host.folder / source).write_text(name)
        monkeypatch.setitem(_download._FILES, name, (source, hashlib.sha256(name.encode()).hexdigest()))
    return host


def test_files_are_downloaded_once_and_again_if_damaged(stocked, tmp_path):
    paths = bc.datasets.fetch_yeast551(tmp_path)
    assert [path.read_text() for path in paths] == [
        f"yeast551/{name}.csv" for name in ("expression", "chip", "ppi")
    ]
    paths[1].write_text("damaged")
    assert bc.datasets.fetch_yeast551(tmp_path) == paths
    assert paths[1].read_text() == "yeast551/chip.csv"
    assert len(stocked.requests) == 4


def test_the_default_folder_is_the_users_cache(stocked, tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    obo, gaf = bc.datasets.fetch_go2012()
    assert obo == tmp_path / "bioclust/go2012/gene_ontology.1_2.obo.gz"
    assert gaf.read_text() == "go2012/gene_association.sgd.gz"


@pytest.mark.parametrize(("content", "message"), [(None, "404"), ("other bytes", "SHA256")])
def test_a_missing_or_altered_file_is_refused_and_not_kept(host, tmp_path, content, message):
    if content:
        (host.folder / _download._FILES["yeast551/expression.csv"][0]).write_text(content)
    with pytest.raises(bc.InputError, match=message):
        bc.datasets.fetch_yeast551(tmp_path / "cache")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_the_checksums_are_those_of_the_real_files(host, real_data, tmp_path):
    for name, (source, _) in _download._FILES.items():
        shutil.copyfile(real_data / name, host.folder / source)
    paths = bc.datasets.fetch_yeast551(tmp_path) + bc.datasets.fetch_go2012(tmp_path)
    assert len(paths) == len(host.requests) == 5

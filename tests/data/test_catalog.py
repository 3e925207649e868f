import gzip
import json
import threading
import time
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.data import catalog, fetch
from dessandbox.data.fetch import fetch_dataset
from dessandbox.data.generators import GENERATORS, p2_class

SHIPPED = [name for name, entry in catalog.CATALOG.items() if entry.source != "external"]


@pytest.mark.parametrize("name", [*SHIPPED, *GENERATORS])
def test_every_shipped_set_loads_and_splits_into_numbers(name):
    data = ds.load_dataset(name)
    parts = ds.split(data)
    assert data.notes
    assert np.isfinite(parts.X_test.to_numpy()).all()
    assert (parts.X_train.to_numpy().min(), parts.X_train.to_numpy().max()) == (0, 1)
    assert set(parts.y_train) == set(parts.y_val) == set(parts.y_test) == set(data.y)
    assert abs(len(parts.y_test) - len(data.y) / 5) <= 1


def test_the_catalog_has_every_set_with_its_credit():
    assert (len(SHIPPED), len(catalog.CATALOG)) == (18, 35)
    assert all(entry.credit and entry.licence and entry.url for entry in catalog.CATALOG.values())
    assert ds.load_dataset("sonar").class_counts == {"mine": 111, "rock": 97}


def test_generator_settings():
    assert ds.load_dataset("blobs", rows=600, imbalance=4).class_counts == {"A": 400, "B": 100, "C": 100}
    clean, noisy = (ds.load_dataset("p2", noise=noise) for noise in (0, 1))
    assert (p2_class(clean.X.to_numpy()) == (clean.y == "B")).all()
    assert 0.6 < (p2_class(noisy.X.to_numpy()) == (noisy.y == "B")).mean() < 0.9
    assert clean.X.equals(ds.load_dataset("p2").X)
    assert not clean.X.equals(ds.load_dataset("p2", seed=1).X)


class Publisher(SimpleHTTPRequestHandler):
    """Serves a folder, after acting out the server's `faults`, one for each request."""

    def do_GET(self):
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault is None:
            super().do_GET()
        elif isinstance(fault, int):
            self.send_error(fault)
        elif fault != "silent":
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n-1 1:0.5\n")
        if fault in ("silent", "stalled"):
            time.sleep(1)


@pytest.fixture
def faults():
    return []


@pytest.fixture
def publisher(tmp_path, monkeypatch, faults):
    """A loopback server, and catalog entries for a tiny set that it offers in both editions."""
    folder = tmp_path / "site"
    folder.mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Publisher, directory=folder))
    server.faults = faults
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    entry = replace(catalog.CATALOG["colon"], features=2, classes={"many": 3, "few": 1})
    monkeypatch.setitem(catalog.CATALOG, "by_libsvm", replace(entry, libsvm=f"{address}/tiny"))
    monkeypatch.setitem(catalog.CATALOG, "by_openml", replace(entry, openml=7))
    monkeypatch.setattr(fetch, "OPENML", f"{address}/about-{{}}")
    monkeypatch.setattr(fetch, "PAUSE", 0)
    yield folder, address
    server.shutdown()
    server.server_close()


def test_fetching_from_libsvm(publisher):
    (publisher[0] / "tiny").write_text("-1 1:0.5\n-1 2:1\n+1 1:2 2:3\n-1 1:4\n")
    assert main(["fetch", "by_libsvm"]) == 0
    data = ds.load_dataset("by_libsvm")
    assert data.y.tolist() == ["many", "many", "few", "many"]
    assert data.X.to_numpy().tolist() == [[0.5, 0], [0, 1], [2, 3], [4, 0]]


@pytest.mark.parametrize("fault", ["silent", "stalled", "cut off", 503])
def test_a_download_is_tried_three_times(publisher, faults, monkeypatch, fault):
    monkeypatch.setattr(fetch, "TIMEOUT", 0.3)
    (publisher[0] / "tiny").write_text("-1 1:0.5\n-1 2:1\n+1 1:2 2:3\n-1 1:4\n")
    faults += [fault] * 4
    with pytest.raises(ds.DataError, match=r"could not be downloaded \(.*(timed out|IncompleteRead|503)"):
        fetch_dataset("by_libsvm")
    assert (len(faults), catalog.find_external("by_libsvm")) == (1, None)
    fetch_dataset("by_libsvm")
    assert ds.load_dataset("by_libsvm").class_counts == {"few": 1, "many": 3}


def test_a_missing_page_is_asked_for_once(publisher, faults):
    faults += [404, 404]
    with pytest.raises(ds.DataError, match="404"):
        fetch_dataset("by_libsvm")
    assert faults == [404]


def test_fetching_from_openml(publisher):
    folder, address = publisher
    arff = b"@relation r\n@attribute n real\n@attribute a real\n@attribute c {p,q}\n@attribute b {x,y}\n"
    (folder / "tiny.arff").write_bytes(arff + b"@data\n1,1,p,x\n2,2,q,?\n3,3,q,y\n4,4,q,x\n")
    about = {"url": f"{address}/tiny.arff", "default_target_attribute": "c", "row_id_attribute": "n"}
    (folder / "about-7").write_text(json.dumps({"data_set_description": about}))
    fetch_dataset("by_openml")
    data = ds.load_dataset("by_openml")
    assert data.y.tolist() == ["few", "many", "many", "many"]
    assert data.X.b.isna().sum() == 1


def test_a_wrong_download_is_not_kept(publisher):
    (publisher[0] / "tiny").write_text("-1 1:0.5\n+1 2:1\n")
    with pytest.raises(ds.DataError, match=r"has 2 rows.*should have 4 rows"):
        fetch_dataset("by_libsvm")
    assert catalog.find_external("by_libsvm") is None


def test_a_failed_download_says_where_to_get_the_file_and_where_to_put_it(publisher):
    with pytest.raises(ds.DataError, match=r"could not be downloaded.*https://.*by_libsvm\.csv\.gz.*DESSANDBOX_DATA"):
        fetch_dataset("by_libsvm")


def test_an_external_set_comes_from_the_named_folder(publisher, tmp_path, monkeypatch):
    with pytest.raises(ds.DataError, match="dessandbox fetch madelon"):
        ds.load_dataset("madelon")
    monkeypatch.setenv("DESSANDBOX_DATA", str(tmp_path))
    content = gzip.compress(b"a,b,class\n1,2,x\n1,3,x\n1,4,x\n1,5,y\n")
    (tmp_path / "by_libsvm.csv.gz").write_bytes(content)
    assert ds.load_dataset("by_libsvm").class_counts == {"x": 3, "y": 1}
    (tmp_path / "by_libsvm.csv.gz").write_bytes(content[:-9])
    with pytest.raises(ds.DataError, match="is damaged"):
        ds.load_dataset("by_libsvm")

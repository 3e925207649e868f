import zlib

import numpy as np
import pytest

from dessandbox.publishing import archives, course
from dessandbox.publishing.bundle import screen_of
from dessandbox.publishing.grids import combinations, whole_grid
from dessandbox.publishing.scene_bundles import bundle_of
from tests.stages import unpack


def read(files, address):
    name, position = address.split(":")
    return unpack(files[name], int(position))


def test_contents_come_back_from_few_files_that_store_a_shared_array_once(monkeypatch):
    monkeypatch.setattr(archives, "PACKED_BYTES", 20_000)
    rng, store = np.random.default_rng(0), archives.Archives()
    shared = rng.integers(256, size=5000)
    contents = [{"text": f"two\nlines {n}", "shared": shared, "own": rng.integers(256, size=1000)} for n in range(60)]
    stored = [store.add("odd" if n % 2 else "even", content) for n, content in enumerate(contents)]
    store.close()
    for content, place in zip(contents, stored, strict=True):
        np.testing.assert_equal(read(store.files, store.address(place)), content)
    assert 4 <= len(store.files) <= 6
    assert sum(map(len, store.files.values())) < 100_000  # stored apart, they take 360,000


def test_a_file_of_contents_that_shrink_to_nothing_is_still_quick_to_inflate(monkeypatch):
    monkeypatch.setattr(archives, "UNPACKED_BYTES", 100_000)
    store = archives.Archives()
    for n in range(30):
        store.add("screens", {"n": n, "text": "x" * 30_000})
    store.close()
    assert max(len(zlib.decompress(content)) for content in store.files.values()) < 131_000


@pytest.mark.parametrize(
    ("page", "settings", "least"),
    [
        ("diversity", {}, {"w": 11, "k": 8}),
        ("explore", {"method": "uwddiv"}, {"w": 11, "k": 8}),
        ("explore", {"method": "ola"}, {"k": 8}),
        ("chains", {}, {"n_samples": 4, "C": 4, "meta_features": 2}),
    ],
)
def test_every_combination_of_whole_sliders_has_its_frames_in_any_scene(page, settings, least):
    scene = {"data": "iris", "pool": course.POOLS[-1], "size": "5"}
    packed = bundle_of([(page, scene | settings)], {}).packed()
    [entry] = packed.index
    grid = {name: entry["local"][name] for name in least}
    assert all(len(set(grid[name])) >= n for name, n in least.items())
    frames = read(packed.files, entry["file"])["frames"]
    for values in combinations(grid):
        stated = {f"{name}={value}" for name, value in values.items()}
        keys = [key for key in frames if stated <= set(key.replace("|", ":").split(":"))]
        assert any(key.startswith("score|") for key in keys) and any(key.endswith("|rows-0") for key in keys)
    assert len(packed.files) <= 4


def test_a_slider_keeps_a_value_of_the_steps_own():
    staging = screen_of("diversity", {"data": "iris", "size": "5", "w": "0.35", "k": "4"}).staging
    grid = whole_grid(staging, 4)
    assert sorted(grid["w"]) == sorted([0.35, *(n / 10 for n in range(11))])
    assert sorted(grid["k"]) == [1, 3, 4, 7, 13, 19, 25, 50, 100]

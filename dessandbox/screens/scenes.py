"""The scenes that visitors share. Streamlit's caches are unbounded in bytes, and hash large arrays by sampling."""

from dessandbox import work
from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError
from dessandbox.experiment.cache import Cache
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.inputs import FILE_CACHE, DataFile, OwnModels
from dessandbox.experiment.memory import ENCODED_COPIES, encoding_bytes, pool_bytes
from dessandbox.experiment.setup import Setup
from dessandbox.pool.costs import CostError
from dessandbox.screens import setups
from dessandbox.screens.link import Link

_DATA = Cache(100 * 10**6)
_SCENES = Cache(700 * 10**6)
_SWITCHED = Cache(50 * 10**6)  # scenes with members off, kept apart so that they never push out their whole one
FRAMES = Cache(150 * 10**6)  # by setup and key


def scene(link: Link) -> CachedScene:
    """The scene that a link names."""
    wanted = setups.setup(link)
    try:
        whole = _whole_scene(wanted.switching_off(()), link.supplied.hosted)
    except CostError as error:
        if "costs" not in link.settings:
            raise
        link.reject("costs", str(error))
        return scene(link)
    if wanted.off:
        try:
            return _SWITCHED.get(wanted, lambda: CachedScene(wanted, whole=whole))
        except UserError as error:
            link.reject("off", str(error))
    return whole


def _whole_scene(setup: Setup, hosted: CachedScene | None) -> CachedScene:
    """The scene with all its members on."""
    if hosted and hosted.whole.setup == setup:
        return hosted.whole
    return _SCENES.get(setup, lambda: _build(setup))


def _rows_key(setup: Setup) -> tuple[object, ...]:
    """A user's own pool has a say in which columns the rows have."""
    return setup.data, setup.max_rows, setup.seed, setup.pool if isinstance(setup.pool, OwnModels) else None


def dataset(setup: Setup) -> Dataset:
    return _DATA.get(_rows_key(setup), setup.dataset)


def split(setup: Setup) -> Split:
    def divide() -> Split:
        data = dataset(setup)
        work.supervisor.claim(encoding_bytes(data), "Encoding these rows", "Lower the rows to use")
        return setup.split(data)

    shares = setup.val_share, setup.test_share, setup.has_fitted_models, setup.cross_fit
    return _DATA.get((*_rows_key(setup), *shares), divide)


def _build(setup: Setup) -> CachedScene:
    parts = split(setup)
    nbytes = pool_bytes(setup, parts) + ENCODED_COPIES * 8 * (parts.X_val if setup.cross_fit else parts.X_train).size
    work.supervisor.claim(nbytes, "This pool", "Lower the members or the rows to use")
    return CachedScene(setup, dataset(setup), parts)


def forget_file(digest: str) -> None:
    """Drop all that was made from a file."""

    def is_it(data: object) -> bool:
        return isinstance(data, DataFile) and data.digest == digest

    FILE_CACHE.forget(lambda key: key[0] == digest)
    _DATA.forget(lambda key: is_it(key[0]))
    FRAMES.forget(lambda key: is_it(key[0].data))
    for scenes in (_SCENES, _SWITCHED):
        scenes.forget(lambda setup: is_it(setup.data))


def forget_all() -> None:
    for cache in (_SCENES, _SWITCHED, _DATA, FRAMES, FILE_CACHE):
        cache.clear()

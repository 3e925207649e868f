"""One instance's answers for every value of a slider, which go to the browser together."""

from collections.abc import Callable, Sequence
from time import thread_time

from dessandbox.errors import UserError
from dessandbox.screens import setups
from dessandbox.screens.stage.packing import Content
from dessandbox.work import workers

MAX_VALUES = 64  # more than any slider has
# The processor time that the frames of one slider may take. The spare part allows for one slow call.
SECONDS_EACH, SPARE_SECONDS = 0.01, 0.1


def methods_along(method: str, name: str, values: str) -> list[str]:
    """The method with each value of one parameter, as the keys of frames spell it.

    >>> methods_along("best-n:voting=hard", "n_selected", "auto,3")
    ['best-n:measure=accuracy:n_selected=auto:voting=hard', 'best-n:measure=accuracy:n_selected=3:voting=hard']
    """
    texts = values.split(",")
    if len(texts) > MAX_VALUES:
        raise UserError(f"A slider has at most {MAX_VALUES} values.")
    return [str(setups.linked_spec(f"{method}:{name}={text}").full()) for text in texts]


def while_cheap(compute: Callable[[str], Content], keys: Sequence[str]) -> dict[str, Content]:
    """The frames by key, until they prove to be slow. The browser asks for the rest one by one, nearest first."""
    frames: dict[str, Content] = {}
    started = thread_time()
    with workers(1):  # the clock counts only this thread
        for key in keys:
            frames[key] = compute(key)
            allowed = SPARE_SECONDS + SECONDS_EACH * len(frames)
            if thread_time() - started > allowed:
                break
    return frames

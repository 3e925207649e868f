"""The forms that only the app has. A screen leaves a `Slot` with a form's name, and the renderer draws it there."""

from dessandbox.server.forms import benchmark_page, comparison, fetching, new_study, own_run, saved_results, upload
from dessandbox.server.renderer import Slots

SLOTS: Slots = {
    "upload": upload.draw,
    "fetch": fetching.fetch,
    "method_form": comparison.method_form,
    "repeat": comparison.repeat,
    "tools": benchmark_page.tools,
    "error": saved_results.last_error,
    "status": own_run.status,
    "form": new_study.draw,
}

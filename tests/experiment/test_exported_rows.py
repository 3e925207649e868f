"""An exported prediction names its row in the user's own file."""

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from dessandbox.experiment.comparison import prediction_table, selection_table
from dessandbox.experiment.spec import Spec


@pytest.mark.parametrize("max_rows", [None, 100])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_the_data_row_counts_the_rows_that_were_dropped(tmp_path, suffix, max_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.random(200), "b": rng.random(200), "label": rng.choice(["no", "yes"], 200)})
    frame.loc[3, "label"] = None
    frame.loc[8, "label"] = "too rare"
    frame.loc[20] = None
    path = tmp_path / f"mine.{suffix}"
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)

    scene = ds.Scene(ds.Setup(path, size=3, max_rows=max_rows))
    for trial in (scene.trial, scene.trial.on_validation()):
        outcome = trial.run(Spec("ola"))
        for table in (prediction_table(trial, {"ola": outcome}), selection_table(trial, outcome.selection)):
            hers = frame.iloc[table["data row"]]
            assert hers.label.tolist() == trial.y_test.tolist()
            assert hers.a.tolist() == pytest.approx(trial.parts.raw_test.a.tolist())

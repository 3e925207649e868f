"""A lead's words agree with its figures."""

from dessandbox.experiment.decision import Gain
from dessandbox.experiment.wording import _compared


def test_a_lead_that_rounds_to_zero_is_level_unless_it_is_clear():
    assert _compared(Gain(-0.0002, -0.029, 0.024), False) == ("level", "+0.000 (-0.029 to +0.024)")
    assert _compared(Gain(-0.002, -0.02, 0.01), True) == ("worse, maybe by chance", "-0.2 (-2.0 to +1.0)")
    assert _compared(Gain(-0.0002, -0.001, -0.0001), False) == ("clearly worse", "-0.000 (-0.001 to -0.000)")

"""The checks of `turnkit plugin check`, for a plugin's own tests.

@pytest.mark.parametrize("check", turnkit.testing.CHECKS)
def test_contract(check):
    turnkit.testing.check_component("my-plugin", check)
"""

from turnkit.testing.checks import CHECKS, CheckFailed, check_component, run_checks
from turnkit.testing.examples import example_chains

__all__ = ["CHECKS", "CheckFailed", "check_component", "example_chains", "run_checks"]

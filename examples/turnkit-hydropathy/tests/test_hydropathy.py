import pytest

import turnkit
import turnkit.testing


@pytest.mark.parametrize("check", turnkit.testing.CHECKS)
def test_contract(check):
    turnkit.testing.check_component("hydropathy", check)


def test_an_amphipathic_helix_has_a_moment_and_an_even_one_has_none():
    chains = [turnkit.Chain("amphipathic", "LKKLLKLLKKL"), turnkit.Chain("even", "I" * 11)]
    centres = turnkit.features("klr-hydropathy", chains, tracks=True)[[5, 16]]
    assert centres["hydropathy.mean"][1] == pytest.approx(1)
    assert centres["hydropathy.moment"][0] > 0.4 > 0.05 > centres["hydropathy.moment"][1]

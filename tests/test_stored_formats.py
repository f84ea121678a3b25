"""Files of each format version. They are never rewritten: a release that cannot open them needs a migration."""

import numpy as np
import pytest

import turnkit
from helpers import ROOT, rows

STORED = ROOT / "tests/stored/1"


def test_a_data_set_of_version_1():
    dataset = turnkit.load_dataset(STORED / "tiny.parquet")
    assert dataset.fingerprint == "b7f0b371de50f25db4a41d18358fad2a9fb65816"
    assert [(chain.fold, chain.family == chain.id) for chain in dataset.chains[:2]] == [("0", True), ("1", True)]


@pytest.mark.parametrize("name", ["network", "kernels", "others"])
def test_models_of_version_1_give_the_same_predictions(name):
    model = turnkit.load_model(STORED / f"{name}.turnkit")
    (found,) = turnkit.predict(STORED / "query.fasta", model)
    expected = rows((STORED / f"{name}.tsv").read_text())
    np.testing.assert_allclose(
        found.probabilities, [[float(row[f"p_{q}"]) for q in turnkit.QUESTIONS] for row in expected], atol=2e-4
    )
    assert found.calls.tolist() == [[row[q] == "1" for q in turnkit.QUESTIONS] for row in expected]
    assert model.seen_sequences() == [chain.sequence for chain in turnkit.load_dataset(STORED / "tiny.parquet")]

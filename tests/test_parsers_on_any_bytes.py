"""Any bytes give a result or our own error: random ones, and valid files with damage done to them."""

import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import turnkit
from helpers import build
from test_structures import HAIRPIN, backbone_pdb
from turnkit.data.label_files import read_clusters, read_folds
from turnkit.evaluation.outsiders import read_predictions
from turnkit.web.limits import Limits
from turnkit.web.uploads import read_upload
from turnkit_plugins.parsing import parse_file
from turnkit_plugins.profiles.formats import parse_alignment

LETTERS = " ".join(turnkit.AMINO_ACIDS)
DSSP_HEADER = "  #  RESIDUE AA STRUCTURE" + " " * 80 + "PHI   PSI    X-CA   Y-CA   Z-CA\n"
DSSP_ROW = "    1    4 A A  H  >" + " " * 83 + " -60.0 -30.0   12.5   39.0   28.5\n"
NETSURFP = {"seq": "M", "q3": "H", "q3_prob": [[1, 0, 0]], "phi": [1], "psi": [2], "desc": "a"}
NUMPY = io.BytesIO()
np.save(NUMPY, np.ones((3, 2)))


def source(name):
    return lambda path: build("source", name).read(path)


structure, profile = source("secondary-structure"), source("pssm")
READERS = {
    "a.fasta": (turnkit.read_fasta, ">a b\nMKV 3\n>c\nGG*\n"),
    "a.upload": (lambda path: read_upload(path.read_bytes(), "a", Limits()), ">a\nMKV\n"),
    "a.pdb": (turnkit.read_structure, backbone_pdb(HAIRPIN, seqres=["ALA"] * 7)),
    "a.dssp": (turnkit.read_structure, DSSP_HEADER + DSSP_ROW * 5),
    "a.how": (turnkit.load_dataset, "4 a\nMKVL\nTTTT\n"),
    "labels.tsv": (turnkit.load_dataset, "id\tsequence\tlabels\tfold\na\tMKVL\tTTTT\t1\n"),
    "folds.tsv": (read_folds, "id,fold\na,1\n"),
    "clusters.tsv": (read_clusters, "a\tb\n"),
    "other.tsv": (
        lambda path: read_predictions(path, [turnkit.Chain("a", "M")]),
        "id,position,residue,turn,p_turn\na,1,M,0,.1",
    ),
    "a.toml": (turnkit.load_recipe, 'extends = "klr-plain"\n[windows]\nscaled = 3\n[turn]\nuse = "svm"\n'),
    "a.pssm": (profile, f"{LETTERS}\n1 M{' -1' * 20}\n"),
    "a.mtx": (profile, "1\nM\n" + "0\n" * 12 + "-100 " * 28),
    "a.hhm": (profile, f"HMM {LETTERS}\nM->M\n0\nM 1{' 99 *' * 10} 1\n0 * * * * * * 1000 0 0\n//\n"),
    "a.a3m": (lambda path: parse_file(path, parse_alignment), ">a\nMKV\n>b\nM-aV\n"),
    "a.ss2": (structure, "# PSIPRED\n1 M C 0.9 0.1 0.0\n"),
    "a.horiz": (structure, "Conf: 91\nPred: CH\n  AA: MK\n"),
    "a.jnet": (structure, "jnetpred:-,H,\nJNETCONF:1,2,\nJNETPROPH:0,1,\nJNETPROPE:0,0,\nJNETPROPC:1,0,\n"),
    "a.spd3": (structure, "# AA SS Phi Psi P(C) P(E) P(H)\n1 M C 1 2 1 0 0\n"),
    "a.csv": (structure, "id, seq, q3, p[q3_H], p[q3_E], p[q3_C], phi, psi\n>a,M,H,1,0,0,1,2\n"),
    "a.json": (structure, json.dumps(NETSURFP)),
    "a.states": (structure, ">a\nMK\nHC\n91\n"),
    "table.tsv": (source("table"), "id\tposition\tresidue\tx\na\t1\tM\t0.5\n"),
    "a.npy": (source("table"), NUMPY.getvalue()),
}
PIECES = st.one_of(
    st.binary(max_size=3),
    st.sampled_from([piece.encode() for piece in [*'\n\t ,;"->0', "nan", "1e99", "inf", "²", "ß", "\n\n", "9" * 30]]),
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8) | st.just(10_000), PIECES), min_size=1, max_size=3)


@pytest.mark.parametrize("name", READERS)
def test_a_result_or_our_own_error(tmp_path, name):
    read, valid = READERS[name]
    path, valid = tmp_path / name, valid if isinstance(valid, bytes) else valid.encode()
    path.write_bytes(valid)
    assert read(path)

    @settings(max_examples=120)
    @given(st.just(valid) | st.just(valid) | st.binary(max_size=200), EDITS)
    def damaged(content, edits):
        for place, removed, added in edits:
            at = int(place * len(content))
            content = content[:at] + added + content[at + removed :]
        path.write_bytes(content)
        try:
            assert read(path) is not None
        except turnkit.TurnkitError as error:
            assert str(error)

    damaged()

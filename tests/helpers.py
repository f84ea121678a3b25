import csv
import importlib.util
import io
import os
import socket
import sys
from pathlib import Path

import numpy as np
import pytest

import turnkit

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
INPUTS = ROOT / "tests" / "inputs"
CLEAN = INPUTS / "clean.fasta"
TURNKIT = [sys.executable, "-m", "turnkit"]
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
TINY_KLR = {"use": "fs-klr", "prototypes": 30}


def needs(present, what):
    """Skip without it, except under .ci/run, which provides everything."""
    if not present:
        (pytest.fail if os.environ.get("TURNKIT_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")


def needs_module(name):
    needs(importlib.util.find_spec(name), name)


def rows(text, delimiter="\t"):
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter, quoting=quoting))


def build(role, table, state=None, **context):
    from turnkit.components.specs import ClassifierSpec, PostprocessorSpec, SourceSpec

    spec = {"source": SourceSpec, "classifier": ClassifierSpec, "postprocessor": PostprocessorSpec}[role]
    return spec.parse(table).build(turnkit.Context(**context), state)


def prediction_of(marks, probabilities=None):
    calls = np.array([[mark == "t"] for mark in marks])
    chances = calls * 0.8 + 0.1 if probabilities is None else np.array(probabilities, float)[:, None]
    return turnkit.Prediction(turnkit.Chain("x", "A" * len(marks)), chances, calls)


def recipe_on(source, window=1, **changes):
    """A quick recipe that reads one source."""
    table = {"tracks": {"own": source}, "windows": {"own": window}, "turn": TINY_KLR}
    return table | {"postprocess": [{"use": "threshold", "value": 0.3}]} | changes


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def as_windows_saves(text):
    return b"\xef\xbb\xbf" + ("\n" + text + "\n\n").replace("\n", "\r\n").encode()

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import turnkit
from helpers import build, prediction_of
from turnkit.evaluation.measures import measures
from turnkit_plugins.postprocessors.whole_turns import best_runs


def marks(prediction):
    return "".join("nt"[call] for call in prediction.turn.tolist())


def shortest_run(calls):
    return min((end - start for start, end in turnkit.runs(calls)), default=4)


@pytest.mark.parametrize(
    ("before", "debt", "klr"),
    [
        ("nnttnttnn", "nntttttnn", "nntttttnn"),
        ("nnntnnn", "nnnnnnn", "nnnnnnn"),
        ("nnttnn", "nnnnnn", "nttttn"),
        ("nntttnn", "ntttttn", "nnttttn"),
        ("nntntnn", "ntttttn", "nnttttn"),
        ("ttnnnn", "nnnnnn", "ttttnn"),
        ("nnnttt", "nntttt", "nntttt"),
        ("tnnnnt", "nnnnnn", "nnnnnn"),
        ("ttt", "nnn", "nnn"),
    ],
)
def test_flip_rules(before, debt, klr):
    prediction = prediction_of(before, np.linspace(0.1, 0.4, len(before)))
    assert [marks(build("postprocessor", name).apply(prediction)) for name in ("flip-debt", "flip-klr")] == [debt, klr]


def test_klr_takes_the_likelier_neighbour():
    assert marks(build("postprocessor", "flip-klr").apply(prediction_of("ntttn", [0.4, 1, 1, 1, 0.3]))) == "ttttn"


@pytest.mark.parametrize("table", ["flip-debt", "flip-klr", {"use": "whole-turns", "threshold": 0.5}])
@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_no_run_under_four_survives(table, chances):
    before = prediction_of(["nt"[chance >= 0.5] for chance in chances], chances)
    assert shortest_run(build("postprocessor", table).apply(before).turn) >= 4


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=9))
def test_whole_turns_finds_the_best_sum(gains):
    allowed = (calls for calls in itertools.product([0, 1], repeat=len(gains)) if shortest_run(calls) >= 4)
    assert best_runs(np.array(gains)) @ np.array(gains) == max(np.dot(calls, gains) for calls in allowed)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_decoded_turns_cover_exactly_the_calls(chances):
    called = build("postprocessor", {"use": "whole-turns", "threshold": 0.4}).apply(
        prediction_of("n" * len(chances), chances)
    )
    covered = {
        n for turn in build("postprocessor", "decode").apply(called).turns for n in range(turn.start, turn.end + 1)
    }
    assert covered == set(np.flatnonzero(called.turn) + 1)


def test_decode_names_one_of_nine_types():
    windows = np.tile([0.91] + [0.01] * 9, (7, 1))
    windows[1, [0, turnkit.WINDOW_CLASSES.index("I'")]] = 0.2, 0.72
    (turn,) = build("postprocessor", "decode").apply(replace(prediction_of("nttttnn"), windows=windows)).turns
    assert turn == (2, 5, "AAAA", "I'", pytest.approx(0.8))


def test_calibration_and_a_fitted_threshold():
    rng = np.random.default_rng(0)
    chances = rng.beta(1, 3, 20_000)
    truth = rng.random(len(chances)) < chances
    distorted = prediction_of("n" * len(chances), chances**3 / (chances**3 + (1 - chances) ** 3))
    labelled = replace(distorted, chain=replace(distorted.chain, labels=turnkit.Labels.from_answers(truth[:, None])))
    calibrate, threshold = build("postprocessor", "calibrate"), build("postprocessor", "threshold")
    calibrate.fit([labelled])
    calibrated = calibrate.apply(labelled)
    assert measures(truth, truth, calibrated.p_turn)["ece"] < 0.01 < measures(truth, truth, distorted.p_turn)["ece"]
    threshold.fit([calibrated])
    best = max(turnkit.mcc(turnkit.confusion(truth, calibrated.p_turn >= cut)) for cut in np.linspace(0, 1, 101))
    assert turnkit.mcc(turnkit.confusion(truth, threshold.apply(calibrated).turn)) >= best

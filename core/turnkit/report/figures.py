"""A comparison's figures, as SVG."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from turnkit.chains import QUESTIONS
from turnkit.evaluation.comparison import Comparison
from turnkit.evaluation.measures import level_counts, reliability
from turnkit.evaluation.outsiders import BASELINE

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1f2937")
_DASHES, _MARKERS, _HATCHES = ("-", "--", "-."), ("o", "s", "^"), ("", "////", "....")
_GUIDE: dict[str, Any] = {"color": "#9ca3af", "linestyle": ":", "linewidth": 1}
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "turnkit",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "hatch.color": "white",
}
_CURVE_POINTS = 400
_FEWEST_IN_BIN = 20


def _methods(comparison: Comparison) -> Iterator[tuple[str, dict[str, Any], str, int]]:
    """Each method's name, results, colour, and which round of the colours it is in."""
    for index, name in enumerate(name for name in comparison.outcomes if name != BASELINE):
        round_, colour = divmod(index, len(_COLOURS))
        yield name, comparison.results["recipes"][name], _COLOURS[colour], round_ % len(_DASHES)


def _turn_scores(comparison: Comparison, name: str) -> tuple[np.ndarray, np.ndarray]:
    truth = comparison.scorer.answers[:, 0]
    return truth[truth >= 0], comparison.outcomes[name].probabilities[-1, truth >= 0, 0]


def _cumulative(comparison: Comparison, name: str) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives as the threshold falls, at a few hundred thresholds."""
    _, positives, negatives = level_counts(*_turn_scores(comparison, name))
    kept = np.unique(np.linspace(0, len(positives) - 1, _CURVE_POINTS).round().astype(int)[1:])
    return positives.cumsum()[kept], negatives.cumsum()[kept]


def _roc(axes: Axes, comparison: Comparison) -> None:
    axes.plot([0, 1], [0, 1], **_GUIDE)
    for name, _, colour, round_ in _methods(comparison):
        hits, alarms = (np.r_[0, counts] / max(counts[-1], 1) for counts in _cumulative(comparison, name))
        axes.plot(alarms, hits, _DASHES[round_], color=colour, label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1.005), xlabel="False positive rate", ylabel="True positive rate")


def _precision_recall(axes: Axes, comparison: Comparison) -> None:
    axes.axhline(comparison.results["data"]["shares"]["turn"], **_GUIDE)
    for name, _, colour, round_ in _methods(comparison):
        hits, alarms = _cumulative(comparison, name)
        axes.plot(hits / max(hits[-1], 1), hits / (hits + alarms), _DASHES[round_], color=colour, label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1.005), xlabel="Recall (Qobs)", ylabel="Precision (Qpred)")


def _calibration(axes: Axes, comparison: Comparison) -> None:
    axes.plot([0, 1], [0, 1], **_GUIDE)
    for name, _, colour, round_ in _methods(comparison):
        predicted, observed, counts = reliability(*_turn_scores(comparison, name))
        full = counts >= _FEWEST_IN_BIN
        axes.plot(
            predicted[full],
            observed[full],
            _DASHES[round_] + _MARKERS[round_],
            color=colour,
            markersize=3.5,
            label=name,
        )
    axes.set(xlim=(0, 1), ylim=(0, 1.005), xlabel="Predicted probability of a turn", ylabel="Observed share of turns")


def _errors(own: dict[str, Any]) -> tuple[float, float]:
    low, high = own["interval"]["mcc"]
    return max(own["mcc"] - low, 0), max(high - own["mcc"], 0)


def _types(axes: Axes, comparison: Comparison) -> None:
    methods = list(_methods(comparison))
    for name, entry, colour, round_ in methods:
        asked = [question for question in QUESTIONS if question in entry]
        sharing = [[other for other, own, *_ in methods if question in own] for question in asked]
        places = [at + (own.index(name) + 0.5 - len(own) / 2) * 0.8 / len(methods) for at, own in enumerate(sharing)]
        heights, errors = [entry[q]["mcc"] for q in asked], np.transpose([_errors(entry[q]) for q in asked])
        style: dict[str, Any] = {"color": colour, "hatch": _HATCHES[round_], "error_kw": {"elinewidth": 0.7}}
        axes.bar(places, heights, 0.8 / len(methods), yerr=errors, label=name, **style)
    axes.set(xticks=range(len(QUESTIONS)), xticklabels=QUESTIONS, ylabel="MCC, with 95% interval")


def _time(axes: Axes, comparison: Comparison) -> None:
    for name, entry, colour, round_ in _methods(comparison):
        if entry["seconds"]:
            seconds, errors = sum(entry["seconds"].values()), np.transpose([_errors(entry["turn"])])
            axes.errorbar(
                seconds, entry["turn"]["mcc"], errors, fmt=_MARKERS[round_], color=colour, capsize=3, label=name
            )
    axes.set(xscale="log", xlabel="Seconds to fit and predict, all folds", ylabel="Turn MCC, with 95% interval")
    low, high = axes.get_xlim()
    axes.set_xlim(10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)


def _ranking(axes: Axes, comparison: Comparison) -> None:
    methods = list(_methods(comparison))
    for row, (_, entry, colour, round_) in enumerate(methods):
        folds = [fold["turn"]["mcc"] for fold in entry["folds"] if "turn" in fold]
        axes.plot(folds, [row + 0.2] * len(folds), "|", color=colour, alpha=0.6, markersize=5)
        errors = np.transpose([_errors(entry["turn"])])
        axes.errorbar(entry["turn"]["mcc"], row, xerr=errors, fmt=_MARKERS[round_], color=colour, capsize=3)
    axes.set(
        yticks=range(len(methods)), yticklabels=[name[-40:] for name, *_ in methods], ylim=(len(methods) - 0.3, -0.7)
    )
    axes.set_xlabel("Turn MCC, with 95% interval; ticks are single folds")


FIGURES: dict[str, tuple[str, Callable[[Axes, Comparison], None]]] = {
    "ranking": ("Turn MCC", _ranking),
    "types": ("MCC by type", _types),
    "roc": ("ROC", _roc),
    "precision-recall": ("Precision and recall", _precision_recall),
    "calibration": ("Calibration", _calibration),
    "time": ("Accuracy against time", _time),
}


def draw(name: str, comparison: Comparison) -> str:
    with matplotlib.rc_context(_STYLE):
        names = [method for method, *_ in _methods(comparison)]
        columns = max(1, 60 // (8 + max(map(len, names), default=0)))
        figure = Figure(figsize=(5, 3.5 + 0.18 * -(-len(names) // columns)), layout="constrained")
        axes = figure.subplots()
        FIGURES[name][1](axes, comparison)
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=columns)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()

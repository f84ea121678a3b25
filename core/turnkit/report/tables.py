"""Results as rows of text, the first being the header, and as sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnkit.chains import QUESTIONS, TYPES
from turnkit.evaluation.differences import FEWEST_CHAINS

Rows = list[list[str]]
Results = Mapping[str, Any]

MEASURES = {
    "mcc": ("MCC", 3),
    "auc": ("AUC", 3),
    "ap": ("AP", 3),
    "qtotal": ("Qtotal", 1),
    "qpred": ("Qpred", 1),
    "qobs": ("Qobs", 1),
    "specificity": ("Spec.", 1),
    "s": ("S", 1),
    "ece": ("ECE", 3),
}
_ALL_PAIRS_UP_TO = 4


def number(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z.{digits}f}"


def span(bounds: Sequence[float] | None) -> str:
    return "–" if bounds is None else f"{number(bounds[0])} to {number(bounds[1])}"


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def measure_table(label: str, rows: Mapping[str, Results], keys: Sequence[str] = tuple(MEASURES)) -> Rows:
    """A row of measures for each name, with MCC's interval after it."""
    table = [[label, "MCC", "95% interval", *(MEASURES[key][0] for key in keys[1:])]]
    for name, own in rows.items():
        table.append(
            [
                name,
                number(own["mcc"]),
                span(own["interval"]["mcc"]),
                *(number(own[k], MEASURES[k][1]) for k in keys[1:]),
            ]
        )
    return table


def ranking_table(results: Results, keys: Sequence[str] = tuple(MEASURES)) -> Rows:
    entries = results["recipes"]
    table = measure_table("Method", {name: entry["turn"] for name, entry in entries.items()}, keys)
    times = [[number(entry["seconds"].get(step), 1) for step in ("fit", "predict")] for entry in entries.values()]
    return [row + more for row, more in zip(table, [["Fit, s", "Predict, s"], *times], strict=True)]


def type_table(results: Results) -> Rows:
    typed = {name: entry for name, entry in results["recipes"].items() if TYPES[0] in entry}
    return [["Method", *TYPES], *([name, *(number(entry[t]["mcc"]) for t in TYPES)] for name, entry in typed.items())]


def pair_table(results: Results) -> Rows:
    return [["Pair", "Difference in turn MCC", "95% interval", "Adjusted p", "Real"]] + [
        [
            f"{d['a']} − {d['b']}",
            number(d["difference"]),
            span(d["interval"]),
            _p(d["p_adjusted"]),
            "yes" if d["real"] else "no",
        ]
        for d in results["differences"]
        if d["question"] == "turn"
    ]


def fold_table(results: Results) -> Rows:
    entries = results["recipes"]
    return [["Fold", *entries]] + [
        [fold, *(number(entry["folds"][index].get("turn", {}).get("mcc")) for entry in entries.values())]
        for index, fold in enumerate(results["folds"])
    ]


def stage_table(results: Results) -> Rows:
    return [["Method", "Turn MCC after each step"]] + [
        [name, " → ".join(f"{stage['after']} {number(stage['mcc']['turn'])}" for stage in entry["stages"])]
        for name, entry in results["recipes"].items()
        if len(entry["stages"]) > 1
    ]


def track_table(results: Results) -> Rows:
    return [["Method", "Track and measure", "Right, %"]] + [
        [name, track, number(share, 1)]
        for name, entry in results["recipes"].items()
        for track, share in entry["tracks"].items()
    ]


def chain_table(results: Results) -> Rows:
    chains = results["divisive_chains"]
    header = ["Chain", "Residues", *(chains[0]["mcc"] if chains else ())]
    return [header] + [[own["id"], str(own["length"]), *(number(v, 2) for v in own["mcc"].values())] for own in chains]


def flat_table(results: Results) -> Rows:
    """Every measure for every question, a row each, for a spreadsheet."""
    table = [["method", "question", "mcc_low", "mcc_high", *MEASURES, "mcc_before", "fit_seconds", "predict_seconds"]]
    for name, entry in results["recipes"].items():
        for question in filter(entry.__contains__, QUESTIONS):
            own, times = entry[question], [entry["seconds"].get(step) for step in ("fit", "predict")]
            values = [
                *own["interval"]["mcc"],
                *(own[key] for key in MEASURES),
                entry["before"][question]["mcc"],
                *times,
            ]
            table.append([name, question, *("" if value is None else number(value, 4) for value in values)])
    return table


def verdicts(results: Results) -> list[str]:
    """In words: every pair of a few methods; of many, the best against each, and each against the next."""
    ranking, sentences = results["ranking"], []
    if results["data"]["chains"] < FEWEST_CHAINS:
        return [f"With fewer than {FEWEST_CHAINS} chains, no difference can be told from noise."]
    for pair in (own for own in results["differences"] if own["question"] == "turn"):
        first, second = ranking.index(pair["a"]), ranking.index(pair["b"])
        if len(ranking) <= _ALL_PAIRS_UP_TO or first == 0 or second == first + 1:
            evidence = f"{span(pair['interval'])}; adjusted p {_p(pair['p_adjusted'])}"
            size = f"{number(pair['difference'])} in turn MCC ({evidence})"
            sentences.append(
                f"{pair['a']} is better than {pair['b']}, by {size}."
                if pair["real"]
                else f"{pair['a']} and {pair['b']} are within noise of each other: they differ by {size}."
            )
    return sentences

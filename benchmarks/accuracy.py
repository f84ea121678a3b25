"""Write docs/benchmark.md. Finished folds are kept in --work, so a second run takes minutes."""

import logging
from pathlib import Path
from typing import Any

import turnkit
from common import profile_arguments, profile_set
from turnkit.report import tables
from turnkit.report.files import markdown
from turnkit.report.tables import number, span

PAGE = Path(__file__).parent.parent / "docs" / "benchmark.md"
SEQUENCE_MODELS = ("fast", "esm-small", "best")
NAMED = ("debt", "debt-pssm", "klr", "klr-tuned", "chou-fasman", "klr-plain")
NAMED += ("klr-seq", "debt-seq", "klr-esm", "debt-esm", *SEQUENCE_MODELS)
NO_JNET = {"extends": "klr-tuned", "name": "klr-tuned without JNet", "windows": {"jnet": False}}
VARIANTS = (NO_JNET, {"extends": "debt", "name": "debt with FS-KLR", "turn": {"use": "fs-klr", "prototypes": 1000}})
WARM_UP = {"extends": "debt", "types": False, "turn": "propensity"}
PUBLISHED = {"debt": "0.48", "debt-pssm": "about 0.44", "klr": "0.50"}
Results = dict[str, Any]

TEXT = """# Benchmark

Every figure here is pooled over residues. Intervals are 95%, from 2,000 resamples of chains.
This page is the output of

```
uv run --extra train python benchmarks/accuracy.py PROFILES PLP399.how
```

where `PROFILES` and `PLP399.how` are described in [Data](data.md). With an empty cache it takes about 45 minutes on the
[machine](speed.md) that made it. Each fold runs on one thread, since
[rounding](comparing.md#training-and-evaluating) can move the last digit.

**ESM-2 saw these proteins' sequences in its own training, though not their structures.** So figures for
`esm-small`, `best`, `debt-esm` and `klr-esm` hold for natural proteins like these, and may be lower for designed
sequences and for proteins with no known relatives.

## Shipped sequence models

They were fitted on `corpus-train`, and their settings chosen on `corpus-valid`. `turnkit evaluate` leaves out the
chains that its own search finds related to a training chain; "all" keeps them, as `--keep-related` does.
PLP399 was labelled by Petersen, Lundegaard and Petersen (2010) with PROMOTIF, and has no types. Its sequences omit
selenomethionine, which makes false turns near those holes.

{shipped}
MCC by type on `corpus-test`:

{shipped_types}
## Every recipe on the same folds

Seven-fold cross-validation on folds-small: {chains} JPred4 domains, {residues:,} residues. Networks, and everything
else that learns, are fitted anew in each fold, with no teacher. A fold has a twentieth of the corpus's residues, so
the networks score below their shipped models. JNet was trained on most of these domains, which flatters `klr` and
`klr-tuned`.

**The published figures are from other data**, BT426, with other profiles and structure predictors.

{ranking}
MCC by type:

{types}
The tracks that are predictions themselves, on held-out chains:

{tracks}
## Do the papers' claims hold here?

On the same folds. p-values are adjusted for all {pairs} pairs of methods in the table above.

{claims}
With the same inputs and six heads, FS-KLR fitted in {klr_seconds:.0f} s and the SVMs in {svm_seconds:.0f} s.

The filters, which change calls only:

{filters}
## `klr-tuned` on the whole profile set

Seven folds of all {whole_chains:,} domains. Its settings were chosen on the domains outside
folds-small, which are among them, so the table above is the one that is free of that choice.

{whole}"""


def shipped_tables(plp399: Path) -> dict[str, str]:
    rows = [["Model", "Data", "Chains", "Turn MCC", "95% interval", "AUC", "Qpred", "Qobs", "ECE", "MCC, all chains"]]
    types = [["Model", *turnkit.TYPES]]
    for label, data in (("corpus-test", "corpus-test"), ("PLP399", plp399)):
        dataset = turnkit.load_dataset(data)
        for name in SEQUENCE_MODELS:
            found, kept = (turnkit.evaluate(name, dataset, keep_related=keep) for keep in (False, True))
            own, chains = found["turn"], f"{found['data']['chains']} of {len(dataset)}"
            rest = [number(own[key], tables.MEASURES[key][1]) for key in ("auc", "qpred", "qobs", "ece")]
            rows.append(
                [
                    name,
                    label,
                    chains,
                    number(own["mcc"]),
                    span(own["interval"]["mcc"]),
                    *rest,
                    number(kept["turn"]["mcc"]),
                ]
            )
            if turnkit.TYPES[0] in found:
                types.append(
                    [name, *(f"{number(found[t]['mcc'])} ({span(found[t]['interval']['mcc'])})" for t in turnkit.TYPES)]
                )
    return {"shipped": markdown(rows), "shipped_types": markdown(types)}


def ranking(results: Results) -> str:
    rows = tables.measure_table(
        "Recipe", {name: own["turn"] for name, own in results["recipes"].items()}, list(tables.MEASURES)[:-1]
    )
    return markdown(
        [[*row, PUBLISHED.get(row[0], "") if index else "Published MCC, other data"] for index, row in enumerate(rows)]
    )


def claims(results: Results) -> str:
    pairs = {frozenset(row[0].split(" − ")): row for row in tables.pair_table(results)[1:]}
    asked = {
        "Structure and dihedrals help": ("debt", "debt-pssm"),
        "KLR matches the SVM": ("debt", "debt with FS-KLR"),
    }
    return markdown(
        [
            ["Claim", *tables.pair_table(results)[0][:-1], "The difference is real"],
            *([claim, *pairs[frozenset(pair)]] for claim, pair in asked.items()),
        ]
    )


def filters(results: Results) -> str:
    rows = [["Recipe", "Turn MCC before its filter", "After"]]
    for name, entry in results["recipes"].items():
        stages = {stage["after"].partition("-")[0]: number(stage["mcc"]["turn"]) for stage in entry["stages"]}
        if "flip" in stages and name in NAMED:
            rows.append([name, stages["threshold"], stages["flip"]])
    return markdown(rows)


def cross_validate(recipes: list[Any], profiles: Path, table: str, work: Path) -> Results:
    dataset, context = profile_set(profiles, table)
    results = turnkit.compare(recipes, dataset, work / table, jobs=context.threads, context=context).results
    if results["failures"]:
        raise SystemExit(str(results["failures"]))
    return results


def main() -> None:
    parser = profile_arguments(__doc__)
    parser.add_argument("plp399", type=Path)
    parser.add_argument("--work", type=Path, default=Path("scratch"))
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    # This fits `disspred` and leaves it in the cache, so that the times below are the classifiers' own.
    cross_validate([WARM_UP], arguments.profiles, "folds-small", arguments.work)
    small = cross_validate([*NAMED, *VARIANTS], arguments.profiles, "folds-small", arguments.work)
    whole = cross_validate(["klr-tuned", NO_JNET], arguments.profiles, "folds", arguments.work)
    header, *tracks = tables.track_table(small)
    page = TEXT.format(
        **shipped_tables(arguments.plp399),
        chains=small["data"]["chains"],
        residues=small["data"]["residues"],
        ranking=ranking(small),
        types=markdown(tables.type_table(small)),
        tracks=markdown([header, *(row for row in tracks if row[0] in ("debt", "klr", "debt-seq", "debt-esm"))]),
        pairs=len(tables.pair_table(small)) - 1,
        claims=claims(small),
        klr_seconds=small["recipes"]["debt with FS-KLR"]["seconds"]["fit"],
        svm_seconds=small["recipes"]["debt"]["seconds"]["fit"],
        filters=filters(small),
        whole_chains=whole["data"]["chains"],
        whole=ranking(whole),
    )
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()

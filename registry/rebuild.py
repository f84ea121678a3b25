"""Rebuild one of the registry's models or data sets, in place.

python registry/rebuild.py fast|esm-small|best
python registry/rebuild.py debt|klr|klr-tuned --source PROFILES
python registry/rebuild.py corpus-train|corpus-valid|corpus-test --source STRUCTURES
"""

import argparse
import logging
from pathlib import Path

import turnkit

REGISTRY = Path(__file__).parent / "turnkit_registry"
SEQUENCE_MODELS = {"fast": "fast-distilled", "esm-small": "esm-small-distilled", "best": "best"}
PROFILE_MODELS = ("debt", "klr", "klr-tuned")
DATASETS = ("corpus-train", "corpus-valid", "corpus-test")
PDB_CREDIT = "Labels computed from structures in the wwPDB, with thanks to their depositors."
PROFILE_CREDIT = "Domains, profiles and JNet predictions from the JPred4 set (Drozdetskiy et al. 2015)."
ESM_CREDIT = "It rests on ESM-2 (Lin et al. 2023)."


def rebuild_dataset(name: str, structures: Path) -> None:
    chains = turnkit.with_families(turnkit.build_dataset([structures]).chains, turnkit.Context())
    turnkit.Dataset(name, chains).save(REGISTRY / "datasets" / f"{name}.parquet")


def sequence_model(name: str) -> turnkit.Model:
    model = turnkit.train(SEQUENCE_MODELS[name], "corpus-train")
    score = turnkit.evaluate(model, "corpus-test")["turn"]["mcc"]
    model.card.accuracy = turnkit.Accuracy(turn_mcc=score, on="corpus-test")
    model.card.credit = f"{PDB_CREDIT} {ESM_CREDIT}"
    return model


def profile_model(name: str, profiles: Path, work: Path) -> turnkit.Model:
    """Trained on the whole set. Its stated accuracy is its recipe's, cross-validated on the small one."""
    context = turnkit.Context(inputs={kind: profiles / kind for kind in ("pssm", "psipred", "jnet")})
    whole, small = (
        turnkit.build_dataset([profiles / "structures"], folds=profiles / table, name=title)
        for title, table in (("the JPred4 domains", "folds.tsv"), ("folds-small", "folds-small.tsv"))
    )
    # One thread a fold, as in the benchmark, since rounding depends on the number of threads.
    results = turnkit.compare([name], small, work, jobs=context.threads, context=context).results
    score = results["recipes"][name]["turn"]["mcc"]
    model = turnkit.train(name, whole, context=context)
    model.card.accuracy = turnkit.Accuracy(turn_mcc=score, on=f"{len(small)} JPred4 domains, cross-validated")
    model.card.credit = f"{PDB_CREDIT} {PROFILE_CREDIT}"
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=[*SEQUENCE_MODELS, *PROFILE_MODELS, *DATASETS])
    parser.add_argument("--source", type=Path, help="the unpacked profile set, or a folder of structures")
    parser.add_argument("--work", type=Path, default=Path("scratch/folds-small"), help="where finished folds are kept")
    arguments = parser.parse_args()
    name, source = arguments.name, arguments.source
    if source is None and name not in SEQUENCE_MODELS:
        parser.error(f"{name} needs --source")
    logging.basicConfig(format="%(message)s")
    if name in DATASETS:
        return rebuild_dataset(name, source)
    model = sequence_model(name) if name in SEQUENCE_MODELS else profile_model(name, source, arguments.work)
    model.save(REGISTRY / "models" / f"{name}.turnkit")
    print(model.card.caption)


if __name__ == "__main__":
    main()

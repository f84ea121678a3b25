"""Time and memory at ten times the usual size, and refusals past the limits."""

import argparse
import gzip
import sys
import tempfile
from pathlib import Path

import gemmi

import turnkit
from common import TURNKIT, measure, report, timed

_CAPPED = ("prlimit", "--data=1000000000")
_FIT_KLR = """
import sys, turnkit
recipe = turnkit.load_recipe("klr-plain", {"turn.prototypes": int(sys.argv[2]), "postprocess": []})
turnkit.train(recipe, turnkit.load_dataset("corpus-train").part(int(sys.argv[1])))
"""


def dataset_build(folder: Path, structures: Path) -> None:
    """The usual size is that of a benchmark such as BT426: some hundreds of chains."""
    files = sorted(structures.iterdir())
    tenth, whole = (
        measure(*TURNKIT, "dataset", "build", *own, "-o", folder / "set") for own in (files[::10], [structures])
    )
    report(f"dataset build, {len(files):,} files", whole.seconds, "s", at_most=120)
    report("  against a tenth of them", whole.seconds / tenth.seconds, "×", at_most=12)


def fs_klr() -> None:
    corpus = turnkit.load_dataset("corpus-train")
    recipe = turnkit.load_recipe("klr-plain", {"postprocess": []})
    sizes = (50, len(corpus) // 10, len(corpus))  # The first only warms up.
    _, tenth, whole = (timed(lambda size=size: turnkit.train(recipe, corpus.part(size)))[0] for size in sizes)
    report(
        f"FS-KLR, 300 prototypes, the corpus in {whole:.1f} s: against a tenth of it", whole / tenth, "×", at_most=12
    )
    run = measure(sys.executable, "-c", _FIT_KLR, str(len(corpus)), "500")
    report("FS-KLR, 500 prototypes, which fill its kernel budget: peak memory", run.megabytes, "MB", at_most=4000)


def large_structure(folder: Path, structures: Path) -> None:
    one = gemmi.read_structure(str(sorted(structures.glob("*.pdb"))[0]))[0][0]
    runs = []
    for residues in (10_000, 100_000):
        model = gemmi.Model(1)
        for copy in range(-(-residues // len(one))):
            chain = model.add_chain(one)
            chain.name = f"C{copy}"
            for atom in (atom for residue in chain for atom in residue):
                atom.pos += gemmi.Position(150 * (copy % 20), 150 * (copy // 20), 0)
        structure = gemmi.Structure()
        structure.add_model(model)
        structure.setup_entities()
        structure.make_mmcif_document().write_file(str(folder / "large.cif"))
        runs.append(measure(*TURNKIT, "assign", folder / "large.cif"))
    report(f"assign, 100,000 residues in {runs[1].seconds:.1f} s: peak memory", runs[1].megabytes, "MB", at_most=1000)
    report("  time against 10,000", runs[1].seconds / runs[0].seconds, "×", at_most=12)


def refusals(folder: Path) -> None:
    for name, start, piece, command in (
        ("long.fasta.gz", b">long\n", b"MK", "predict"),
        ("huge.pdb.gz", b"", b"REMARK\n", "assign"),
    ):
        (folder / name).write_bytes(gzip.compress(start) + gzip.compress(piece * 5_000_000) * 200)
        seconds = measure(*_CAPPED, *TURNKIT, command, folder / name, status=2).seconds
        report(f"{command} refuses {name}, gigabytes unpacked, under a 1 GB cap in", seconds, "s", at_most=5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structures", type=Path, help="the unpacked training structures")
    given = parser.parse_args().structures
    with tempfile.TemporaryDirectory() as temporary:
        refusals(Path(temporary))
        large_structure(Path(temporary), given)
        dataset_build(Path(temporary), given)
        fs_klr()

"""`fast` from FASTA to TSV: start-up, speed, and memory as the file grows."""

import statistics
import sys
import tempfile
from pathlib import Path

from common import TURNKIT, measure, report, write_fasta


def main(folder: Path) -> None:
    fasta, table = folder / "in.fasta", folder / "out.tsv"
    command = (*TURNKIT, "predict", fasta, "-o", table)
    write_fasta(fasta, 1, length=300)
    start = statistics.median(measure(*command).seconds for _ in range(5))
    floor = statistics.median(measure(sys.executable, "-c", "import numpy").seconds for _ in range(5))
    report("One protein, from the start of the command", start, "s", at_most=1.5)
    report("  against Python importing NumPy", start / floor, "×")

    runs = []
    for size in (1_000_000, 10_000_000):
        written = write_fasta(fasta, size)
        runs.append(measure(*command))
        report(f"{size:,} residues", written / runs[-1].seconds, "residues/s", at_least=50_000)
        report("  peak memory", runs[-1].megabytes, "MB", at_most=500)
    report("Ten times the input: time", runs[1].seconds / runs[0].seconds, "×", at_most=12)
    report("Ten times the input: memory", runs[1].megabytes / runs[0].megabytes, "×", at_most=1.2)
    write_fasta(fasta, 300_000, length=100_000)
    report("Chains of 100,000 residues: peak memory", measure(*command).megabytes, "MB", at_most=500)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

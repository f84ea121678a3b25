"""The sequence in blocks, with turns and types under it."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from turnkit.prediction import Prediction
from turnkit.writers.layout import Layout, side_columns

_WIDTH = 60
_MARKS = {"I": "1", "II": "2", "IV": "4", "VIII": "8", "NS": "n", "-": " "}
_ANSI = {"T": 1, "1": 34, "2": 31, "4": 90, "8": 32, "n": 35}
_CLUSTER_MARKS = " 123456789abcdefghijklmnopqrstuvwxyz"
_KEY = "T: in a turn.  Types: 1 = I, 2 = II, 4 = IV, 8 = VIII, n = another (NS).\n"


def _coloured(marks: str) -> str:
    return re.sub(r"([T1248n])\1*", lambda run: f"\x1b[{_ANSI[run[1]]}m{run[0]}\x1b[0m", marks)


def _lines(prediction: Prediction, layout: Layout) -> dict[str, str]:
    lines = {"turn": "".join(".T"[call] for call in prediction.turn.tolist())}
    if prediction.typed:
        lines["type"] = "".join(_MARKS[name] for name in prediction.types)
    for name, cells in side_columns(prediction, layout).items():
        if name == "cluster":
            cells = [_CLUSTER_MARKS[int(cell or 0)] if int(cell or 0) < len(_CLUSTER_MARKS) else "+" for cell in cells]
        elif name == "observed":
            cells = [{"1": "T", "0": ".", "": "?"}[cell] for cell in cells]
        if any(cell.strip() for cell in cells):
            lines[name] = "".join(cells)
    return lines


def write_text(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    stream.write(_KEY.encode())
    for prediction in predictions:
        chain, lines = prediction.chain, _lines(prediction, layout)
        block = [f"\n>{chain.id}"]
        for start in range(0, len(chain), _WIDTH):
            end = min(start + _WIDTH, len(chain))
            block.append(f"{start + 1:>9}  {chain.sequence[start:end]}  {end}")
            for name, marks in lines.items():
                shown = marks[start:end].rstrip()
                paint = layout.colour and name in ("turn", "type", "observed")
                block.append(f"{name:>9}  {_coloured(shown) if paint else shown}".rstrip())
            block.append("")
        stream.write("\n".join(block).encode())

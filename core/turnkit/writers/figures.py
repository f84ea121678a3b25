"""Plots as SVG, and as a self-contained page."""

from collections.abc import Iterable
from typing import BinaryIO

from turnkit.prediction import Prediction
from turnkit.templating import render
from turnkit.writers import plot
from turnkit.writers.layout import Layout, observed_turns

MAX_PLOTTED_RESIDUES = 200_000


def render_chains(template: str, predictions: Iterable[Prediction], layout: Layout) -> str:
    predictions = list(predictions)
    typed = any(prediction.typed for prediction in predictions)
    chains = [
        {
            "plot": plot.plot(prediction, layout),
            "turns": prediction.turns,
            "observed": {turn.start: turn.type for turn in observed_turns(prediction.chain)}
            if layout.observed and prediction.chain.labels
            else None,
        }
        for prediction in predictions
    ]
    return render(template, chains=chains, caption=layout.caption, typed=typed, geometry=plot)


def write_svg(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    stream.write(render_chains("figure.svg", predictions, layout).encode())


def write_html(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    stream.write(render_chains("prediction.html", predictions, layout).encode())

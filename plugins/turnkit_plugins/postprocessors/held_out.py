"""Out-of-fold predictions as the columns that postprocessors fit on."""

from collections.abc import Iterator, Sequence

import numpy as np

from turnkit import UNKNOWN, Prediction


def by_question(predictions: Sequence[Prediction]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each question, with the truth and the probability at every residue where the truth is known."""
    answers = np.concatenate([prediction.chain.truth.answers for prediction in predictions])
    probabilities = np.concatenate([prediction.probabilities for prediction in predictions])
    for index, question in enumerate(predictions[0].questions):
        known = answers[:, index] != UNKNOWN
        yield question, answers[known, index], probabilities[known, index]

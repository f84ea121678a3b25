"""Types only inside turns."""

from dataclasses import replace

import numpy as np

from turnkit import Postprocessor, Prediction


class MaskTypes(Postprocessor):
    """Flag no type outside a turn, and let no type be likelier than a turn."""

    name = "mask-types"

    def apply(self, prediction: Prediction) -> Prediction:
        calls = prediction.calls & prediction.turn[:, None]
        return replace(
            prediction, calls=calls, probabilities=np.minimum(prediction.probabilities, prediction.p_turn[:, None])
        )

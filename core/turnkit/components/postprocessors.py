"""The postprocessor: a prediction in, a new one out."""

from collections.abc import Sequence

from turnkit.components.base import Component
from turnkit.prediction import Prediction


class Postprocessor(Component):
    """Give `apply`. One that learns also has `fit`."""

    role = "postprocessor"

    def apply(self, prediction: Prediction) -> Prediction:
        """Return a changed copy, and leave the arrays of the original as they are."""
        raise NotImplementedError

    def fit(self, predictions: Sequence[Prediction]) -> None:
        """Learn from out-of-fold predictions, whose chains have labels, and assign the result to `self.state`."""

    def learns(self) -> bool:
        """Override this where options can make fitting, and the inner folds that it costs, needless."""
        return type(self).fit is not Postprocessor.fit

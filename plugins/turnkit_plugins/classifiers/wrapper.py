"""The base of classifiers that hand their work on to another."""

from collections.abc import Sequence
from functools import cached_property

from turnkit import Classifier, Sample, Task


class Wrapper(Classifier):
    """Its option `classifier` names the other."""

    needs_features = False

    def fit_inner(self, samples: Sequence[Sample], tasks: Sequence[Task], **own: object) -> None:
        inner = self.options.classifier.build(self.context)
        inner.fit(samples, tasks)
        self.state = {"inner": inner.state, **own}

    @cached_property
    def inner(self) -> Classifier:
        return self.options.classifier.build(self.context, self.state["inner"])

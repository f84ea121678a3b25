"""Ways to learn the types of turns."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

import turnkit
from turnkit import (
    QUESTIONS,
    TURN_LENGTH,
    TYPES,
    UNKNOWN,
    WINDOW_ANSWERS,
    WINDOW_CLASSES,
    Chain,
    ClassifierSpec,
    Question,
    Sample,
    Scores,
    Task,
    TypeHead,
)
from turnkit_plugins.classifiers.wrapper import Wrapper

_TYPE_TASKS = [Task.question(name) for name in TYPES]
# A window is learned at its second residue, where the inputs are nearly centred on it.
_WINDOW_TASK = Task("window-before", len(WINDOW_CLASSES), lambda chain: np.r_[UNKNOWN, chain.truth.windows[:-1]])


class _HeadOptions(turnkit.Options):
    classifier: ClassifierSpec | None = Field(None, description="By default, the one in [turn] learns the types too")


class OneVsRest(Wrapper, TypeHead):
    """A yes/no task for each of I, II, IV, VIII and NS, as in DEBT."""

    name = "one-vs-rest"
    example_options = {"classifier": "propensity"}
    Options = _HeadOptions

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        self.fit_inner(samples, [*tasks, *_TYPE_TASKS])

    def predict(self, sample: Sample) -> Scores:
        return self.inner.predict(sample)


class Multinomial(Wrapper, TypeHead):
    """One task of ten classes for each four-residue window: none, or one of the nine types.

    A residue's probability of a type is that of any of its four windows having it, taken as independent.
    """

    name = "multinomial"
    example_options = {"classifier": "propensity"}

    class Options(_HeadOptions):
        also_learn: list[Question] = Field([], description="Questions to learn per residue too, and average with")

    def check_fit(self, chains: Sequence[Chain]) -> None:
        super().check_fit(chains)
        _WINDOW_TASK.check(chains)

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        self.fit_inner(samples, [*map(Task.question, self.options.also_learn), _WINDOW_TASK])

    def predict(self, sample: Sample) -> Scores:
        scores = self.inner.predict(sample)
        length = len(sample.chain)
        whole = max(length - TURN_LENGTH + 1, 0)
        windows = np.zeros((length, len(WINDOW_CLASSES)), np.float32)
        windows[:whole], windows[whole:, 0] = scores[_WINDOW_TASK.name][1 : whole + 1], 1
        not_in_window = 1 - (windows @ WINDOW_ANSWERS.astype(np.float32)).clip(0, 1)
        in_none = not_in_window.copy()
        for offset in range(1, TURN_LENGTH):
            in_none[offset:] *= not_in_window[:-offset]
        both = np.stack([in_none, 1 - in_none], axis=2)
        derived = {name: both[:, index] for index, name in enumerate(QUESTIONS)}
        averaged = {name: (derived[name] + scores[name]) / 2 for name in self.options.also_learn}
        return scores | derived | averaged | {"window": windows}

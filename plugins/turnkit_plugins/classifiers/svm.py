"""Support vector machines with an RBF kernel."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

import turnkit
from turnkit import UNKNOWN, Classifier, Sample, Scores, State, Task, hold_out, stack_rows, windowed
from turnkit_plugins.numerics import fit_platt, sigmoid
from turnkit_plugins.rbf import Centres, scale_gamma

_KERNEL_CACHE_MB = 4000


class TaskOptions(turnkit.Options):
    C: PositiveFloat | None = None
    gamma: PositiveFloat | None = None
    weight: PositiveFloat | None = None
    negatives: PositiveFloat | None = None


def fit_svc(rows: np.ndarray, positive: np.ndarray, C: float, gamma: float, weight: float) -> Any:
    """A fitted SVC: scikit-learn-intelex's where the platform has it, else LIBSVM's."""
    try:
        from sklearnex.svm import SVC
    except ImportError:
        from sklearn.svm import SVC
    return SVC(C=C, gamma=gamma, class_weight={0: 1.0, 1: weight}, cache_size=_KERNEL_CACHE_MB).fit(
        rows, positive.astype(int)
    )


class Machines:
    """Several machines over one table of support vectors."""

    def __init__(self, vectors: np.ndarray, machines: Sequence[State]) -> None:
        self._machines = machines
        self._centres = Centres(vectors) if len(vectors) else None
        self._weights: dict[float, np.ndarray] = {}
        self._columns: dict[float, list[int]] = {}
        for index, machine in enumerate(machines):
            self._columns.setdefault(machine["gamma"], []).append(index)
        for gamma, indices in self._columns.items():
            self._weights[gamma] = np.zeros((len(vectors), len(indices)), np.float32)
            for column, index in enumerate(indices):
                self._weights[gamma][machines[index]["uses"], column] = machines[index]["weights"]

    def decide(self, rows: np.ndarray) -> np.ndarray:
        """(rows, machines) decision values."""
        decisions = np.tile([float(machine["offset"]) for machine in self._machines], (len(rows), 1))
        if self._centres is not None:
            for gamma, sums in self._centres.expansions(rows, self._weights).items():
                decisions[:, self._columns[gamma]] += sums
        return decisions


class Svm(Classifier):
    """An RBF support vector machine for each task, or for each class of a task with more than two.

    Its probabilities come from a sigmoid, fitted on the families of chains that a first machine did not train on.
    The machine that is kept then trains on all chains.
    """

    name = "svm"

    class Options(turnkit.Options):
        C: PositiveFloat = Field(1.0, description="The cost of a row on the wrong side of the margin")
        gamma: PositiveFloat | Literal["scale"] = Field("scale", description="The kernel is exp(−γ × squared distance)")
        weight: PositiveFloat = Field(1.0, description="Multiplies C for the positive class")
        negatives: PositiveFloat | None = Field(None, description="Train on at most this many negatives per positive")
        per_task: dict[str, TaskOptions] = Field({}, description="Other values of the four above, by the task's name")
        calibration: float = Field(0.5, gt=0, lt=1, description="The share of chains that fit the sigmoid")

    def _fit_machine(self, rows: np.ndarray, positive: np.ndarray, usable: np.ndarray, task: str) -> State:
        own = self.options.per_task.get(task, TaskOptions())
        settings = dict(self.options) | own.model_dump(exclude_none=True)
        gamma = scale_gamma(rows) if settings["gamma"] == "scale" else settings["gamma"]
        yes, no = np.flatnonzero(usable & positive), np.flatnonzero(usable & ~positive)
        if settings["negatives"]:
            no = np.random.default_rng(self.context.seed).permutation(no)[
                : int(np.ceil(settings["negatives"] * len(yes)))
            ]
        uses, weights, offset = np.zeros(len(rows), bool), np.zeros(len(rows), np.float32), 0.0
        if len(yes) and len(no):
            chosen = np.sort(np.r_[yes, no])
            svc = fit_svc(rows[chosen], positive[chosen], settings["C"], gamma, settings["weight"])
            uses[chosen[svc.support_]], weights[chosen[svc.support_]] = True, svc.dual_coef_[0]
            offset = float(svc.intercept_[0])
        return {"task": task, "gamma": gamma, "uses": uses, "weights": weights[uses], "offset": offset}

    def _fit_calibrated(self, rows: np.ndarray, labels: np.ndarray, label: int, held: np.ndarray, task: str) -> State:
        known, positive = labels != UNKNOWN, labels == label
        first = self._fit_machine(rows, positive, known & ~held, task)
        decided = Machines(rows[first["uses"]], [first | {"uses": slice(None)}]).decide(rows[known & held])[:, 0]
        return self._fit_machine(rows, positive, known, task) | {"sigmoid": fit_platt(decided, positive[known & held])}

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        lengths = [len(sample.chain) for sample in samples]
        held = np.repeat(hold_out([s.chain for s in samples], self.options.calibration, self.context), lengths)
        rows = stack_rows(samples)
        machines = [
            self._fit_calibrated(rows, task.stacked(samples), label, held, task.name)
            for task in turnkit.progress(tasks, "Fitting SVMs")
            for label in ([1] if task.classes == 2 else range(task.classes))
        ]
        support = np.any([machine["uses"] for machine in machines], axis=0)
        for machine in machines:
            machine["uses"] = machine["uses"][support]
        # The tracks are a fraction of the size of their windows, which are rebuilt from them.
        tracks = [
            {"window": size, "values": np.concatenate([sample.track(name).values for sample in samples])}
            for name, size in samples[0].windows.items()
        ]
        self.state = {"machines": machines, "support": support, "tracks": tracks, "lengths": lengths}

    @cached_property
    def machines(self) -> Machines:
        bounds, support = np.cumsum([0, *self.state["lengths"]]), self.state["support"]
        vectors = [
            np.hstack([windowed(own["values"][start:end], own["window"]) for own in self.state["tracks"]])[
                support[start:end]
            ]
            for start, end in itertools.pairwise(bounds)
        ]
        return Machines(np.concatenate(vectors, dtype=np.float32), self.state["machines"])

    def predict(self, sample: Sample) -> Scores:
        columns: dict[str, list[np.ndarray]] = {}
        for machine, decided in zip(self.state["machines"], self.machines.decide(sample.matrix()).T, strict=True):
            slope, offset = machine["sigmoid"]
            columns.setdefault(machine["task"], []).append(sigmoid(slope * decided + offset))
        stacked = {
            task: np.stack(own if len(own) > 1 else [1 - own[0], own[0]], axis=1) for task, own in columns.items()
        }
        return {task: values / values.sum(axis=1, keepdims=True) for task, values in stacked.items()}

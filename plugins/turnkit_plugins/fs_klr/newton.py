"""Trust-region Newton with preconditioned conjugate gradients (Steihaug's method).

SciPy's `trust-ncg` takes no preconditioner, without which these problems need ten times the passes.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from turnkit_plugins.fs_klr.objective import Objective

Operator = Callable[[np.ndarray], np.ndarray]

_FORCING = 0.25
_MOST_CG_STEPS = 50
# The Hessian changes most in the first steps, and factoring its sample costs many passes.
_REFRESH_AT = (0, 2, 8, 16, 32)


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second))


def _step(gradient: np.ndarray, curvature: Operator, solve: Operator, radius: float) -> tuple[np.ndarray, float, float]:
    """A step within the radius, in the preconditioner's norm; its length; and the decrease that it should give."""
    step, residual = np.zeros_like(gradient), -gradient
    direction = solve(residual)
    size = first_size = _dot(residual, direction)
    step_step, step_direction, direction_direction = 0.0, 0.0, size
    for _ in range(_MOST_CG_STEPS):
        if size <= _FORCING**2 * first_size or size <= 0:
            break
        bent = curvature(direction)
        length = size / max(_dot(direction, bent), 1e-12 * size)
        room = step_direction**2 + direction_direction * (radius**2 - step_step)
        to_edge = (np.sqrt(max(room, 0)) - step_direction) / direction_direction
        taken = min(length, to_edge)
        step, residual = step + taken * direction, residual - taken * bent
        step_step += taken * (2 * step_direction + taken * direction_direction)
        if to_edge <= length:
            break
        solved, last_size = solve(residual), size
        size = _dot(residual, solved)
        turn = size / last_size
        step_direction = turn * (step_direction + taken * direction_direction)
        direction_direction = size + turn**2 * direction_direction
        direction = solved + turn * direction
    return step, float(np.sqrt(step_step)), 0.5 * _dot(step, residual - gradient)


def minimise(objective: Objective, tolerance: float, most_steps: int) -> tuple[np.ndarray, int]:
    """The weights once a full step promises less than `tolerance` of loss per row, and the steps taken."""
    weights = objective.start()
    value, gradient, probabilities = objective.evaluate(weights)
    radius = np.inf
    for count in range(most_steps):
        if count in _REFRESH_AT:
            solve = objective.preconditioner(probabilities)
        step, length, promised = _step(gradient, partial(objective.curvature, probabilities), solve, radius)
        if promised <= tolerance * objective.rows * (1 if length < 0.99 * radius else 1e-3):
            return weights + step, count + 1
        trial = objective.evaluate(weights + step)
        quality = (value - trial[0]) / promised
        if quality > 1e-4:
            weights, (value, gradient, probabilities) = weights + step, trial
        if not quality >= 0.25:
            radius = length / 3
        elif quality > 0.75:
            radius = max(radius, 3 * length)
    return weights, most_steps

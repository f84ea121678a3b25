"""Any scikit-learn classifier, by name."""

import inspect
import warnings
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

import turnkit
from turnkit import RecipeError, RowClassifier, State, unknown_name
from turnkit_plugins.classifiers import skops_files


@cache
def _estimators() -> dict[str, Any]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("classifier"))


def _build(name: str, params: dict[str, Any], seed: int) -> Any:
    if name not in _estimators():
        raise RecipeError(unknown_name("scikit-learn classifier", name, _estimators()))
    accepted = inspect.signature(_estimators()[name]).parameters
    if unknown := params.keys() - accepted.keys():
        raise RecipeError(unknown_name(f"parameter of {name}", min(unknown), accepted))
    defaults: dict[str, Any] = {"random_state": seed} if "random_state" in accepted else {}
    if name.endswith("NeighborsClassifier"):  # Search trees cannot be opened safely, and gain nothing at this width.
        defaults["algorithm"] = "brute"
    params = defaults | params
    if isinstance(params.get("class_weight"), dict):  # TOML's keys are text.
        params["class_weight"] = {int(label): weight for label, weight in params["class_weight"].items()}
    if "estimator" in params:
        params["estimator"] = _build(params["estimator"], {}, seed)
    try:
        estimator = _estimators()[name](**params)
    except TypeError as error:
        raise RecipeError(str(error)) from None
    estimator._validate_params()
    return estimator


class ScikitLearn(RowClassifier):
    """Any scikit-learn classifier. One that gives no probabilities is calibrated by cross-validation."""

    name = "sklearn"

    class Options(turnkit.Options):
        estimator: str = Field("LogisticRegression", description="The class's name")
        params: dict[str, JsonValue] = Field({}, description="Its parameters; `estimator` among them is a name too")

        @model_validator(mode="after")
        def _exists(self) -> Self:
            _build(self.estimator, self.params, 0)
            return self

    def fit_rows(self, rows: np.ndarray, labels: np.ndarray, classes: int) -> State:
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.exceptions import ConvergenceWarning

        estimator = _build(self.options.estimator, self.options.params, self.context.seed)
        if not hasattr(estimator, "predict_proba"):
            estimator = CalibratedClassifierCV(estimator, cv=3, ensemble=False)
        with warnings.catch_warnings():
            if "max_iter" in self.options.params:  # Stopping there is what the recipe asks for.
                warnings.simplefilter("ignore", ConvergenceWarning)
            try:
                estimator.fit(rows, labels)
            except ValueError as error:
                raise RecipeError(f"{self.options.estimator} cannot be fitted: {error}") from None
        return {"skops": skops_files.dumps(estimator)}

    @cached_property
    def _opened(self) -> dict[tuple[bytes, int], Any]:
        return {}

    def predict_rows(self, learned: State, rows: np.ndarray) -> np.ndarray:
        key = learned["skops"], rows.shape[1]
        if key not in self._opened:
            self._opened[key] = skops_files.loads(*key)
        return self._opened[key].predict_proba(rows)

"""The feature source: chains, and other tracks, in; a track out."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Literal, Self, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from pydantic import create_model

from turnkit.chains import Chain
from turnkit.components.base import Component, Options
from turnkit.tracks import Track

ANY_KIND = "any"
Columns = Sequence[str] | None


class FeatureSource(Component):
    """Give `columns` and `compute`. A source that learns also has `fit`."""

    role = "feature source"
    kind: ClassVar[str] = "features"
    needs: ClassVar[tuple[str, ...]] = ()
    """The kind of each track that it reads, in the order of the recipe's `from`. "any" takes every kind."""
    cache: Literal["never", "training", "always"] = "never"
    """When to keep its tracks on disk. With "training", plain prediction reads the cache but doesn't fill it."""
    bulky: ClassVar[bool] = False
    """Whether its tracks are so large that training streams them from the cache."""
    fits_on_labels: ClassVar[bool] = True
    """If false, `fit` gets chains without labels, and training rows need no out-of-fold output."""

    def columns(self, *inputs: Columns) -> Columns:
        """The output's column names from those of the inputs. None where only the user's files can tell."""
        return None

    def output_kind(self, *inputs: str) -> str:
        return self.kind

    def compute(self, chain: Chain, /, *tracks: Track) -> ArrayLike | Track:
        """(length, columns) numbers for one chain, which has no labels. A Track can name its own columns."""
        raise NotImplementedError

    def compute_many(self, chains: Sequence[Chain], tracks: Iterable[Sequence[Track]]) -> Iterable[ArrayLike | Track]:
        """Override this to work in parallel. No chain's result may depend on the others."""
        return (self.compute(chain, *own) for chain, own in zip(chains, tracks, strict=True))

    def fit(self, chains: Sequence[Chain], tracks: Sequence[Sequence[Track]]) -> None:
        """Learn from the training chains, and assign the result to `self.state`."""

    @classmethod
    def learns(cls) -> bool:
        return cls.fit is not FeatureSource.fit

    def for_inner_fold(self) -> Self:
        """The copy to fit in an inner fold. Override this to pass on what gives the columns their meaning."""
        return type(self)(self.options, self.context)

    def inputs(self) -> dict[str, str]:
        """What the user must supply, by name, with how to supply it."""
        return {}

    def supplied(self) -> bool:
        """Whether the context names all of `inputs`."""
        return True

    def check(self, chains: Iterable[Chain]) -> None:
        """Raise InputError, before any long work, unless every one of these chains can be served."""

    def fingerprint(self, chain: Chain) -> Any:
        """Whatever the track depends on besides the sequence, options, state and input tracks, such as a file."""
        return None

    def download(self) -> None:
        """Fetch whatever `compute` would fetch on first use."""

    def agreement(self, chain: Chain, track: Track) -> dict[str, np.ndarray]:
        """For a track that is itself a prediction: by measure, whether it is right at each labelled residue."""
        return {}


def feature(
    name: str, columns: Sequence[str] | None = None, version: str = "1.0"
) -> Callable[[Callable[..., ArrayLike]], type[FeatureSource]]:
    """Make a feature source of a function from a sequence to a number, or a row of numbers, for each residue.

    The function's other parameters become its options.
    """

    def decorate(function: Callable[..., ArrayLike]) -> type[FeatureSource]:
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {
            parameter.name: (
                hints.get(parameter.name, Any),
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for parameter in list(inspect.signature(function).parameters.values())[1:]
        }
        members = {
            "__module__": function.__module__,
            "__doc__": function.__doc__,
            "name": name,
            "version": version,
            "cache": "training",
            "Options": create_model("Options", __base__=Options, **fields),
            "columns": lambda self: columns,
            "compute": lambda self, chain: function(chain.sequence, **dict(self.options)),
        }
        return type(function.__name__, (FeatureSource,), members)

    return decorate

"""What every component has: a name, a version, options, and perhaps a fitted state."""

import inspect
import secrets
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict

from turnkit.chains import Chain
from turnkit.digests import digest

if TYPE_CHECKING:
    from turnkit.context import Context

#: Nested dicts and lists of arrays, bytes, text, numbers and None. A model saves exactly this.
State = dict[str, Any]


class Options(BaseModel):
    """The base of a component's options. An unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        validate_default=True,
        protected_namespaces=(),
    )


class Component:
    name: ClassVar[str] = ""
    role: ClassVar[str]
    version: ClassVar[str] = "1.0"
    """Raise the first number when models saved before would give other results."""
    Options: ClassVar[type[Options]] = Options
    example_options: ClassVar[dict[str, Any]] = {}
    """What `turnkit plugin check` sets: any required options, and small sizes."""
    code_digest: ClassVar[str] = ""
    """Part of every cache key, so that editing a plugin's file leaves no stale track."""

    options: Any
    context: "Context"

    def __init_subclass__(cls) -> None:
        path = Path(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")
        # Code with no file, as in a notebook, never shares a cache entry.
        cls.code_digest = digest(cls.code_digest, path.read_bytes() if path.is_file() else secrets.token_hex())

    def __init__(self, options: Any, context: "Context") -> None:
        self.options = options
        self.context = context
        self._state: State = {}

    @property
    def state(self) -> State:
        """All that `fit` learned. Assigning it forgets every `cached_property` derived from the last one."""
        return self._state

    @state.setter
    def state(self, state: State) -> None:
        self.forget()
        self._state = state

    def forget(self) -> None:
        """Drop the values of all `cached_property` attributes."""
        for name in [name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)]:
            delattr(self, name)

    def check_fit(self, chains: Sequence[Chain]) -> None:
        """Raise, before any search or embedding, if `fit` needs labels that these chains lack, or a missing package."""

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].replace("\n", " ")

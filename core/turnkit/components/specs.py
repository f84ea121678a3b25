"""A component as a recipe names it: `{ use = "name", option = value, ... }`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import CoreSchema, core_schema

from turnkit.catalog import catalog
from turnkit.components.base import Component, Options, State
from turnkit.components.classifiers import Classifier
from turnkit.components.postprocessors import Postprocessor
from turnkit.components.sources import FeatureSource
from turnkit.context import Context
from turnkit.errors import unknown_name

C = TypeVar("C", bound=Component)


@dataclass(frozen=True)
class Spec(Generic[C]):
    """A component's class with checked options. As the type of an option, it lets one component wrap another."""

    role: ClassVar[str]
    component: type[C]
    options: Options

    @classmethod
    def parse(cls, table: Any) -> Self:
        if isinstance(table, cls):
            return table
        table = {"use": table} if isinstance(table, str) else table
        if not isinstance(table, dict) or not isinstance(table.get("use"), str):
            raise ValueError(f'name a {cls.role} with use = "..."')
        component = catalog.get(cls.role, table["use"]).item
        options = {key: value for key, value in table.items() if key != "use"}
        if unknown := options.keys() - component.Options.model_fields.keys():
            raise ValueError(unknown_name(f"option of {component.name}", min(unknown), component.Options.model_fields))
        for key, value in options.items():  # A table with no `use` changes the options of a default component.
            default = component.Options.model_fields[key].default
            if isinstance(value, dict) and "use" not in value and isinstance(default, dict) and "use" in default:
                options[key] = default | value
        return cls(component, component.Options.model_validate(options))

    def dump(self) -> dict[str, Any]:
        return {"use": self.component.name, **self.options.model_dump(mode="json")}

    def build(self, context: Context, state: State | None = None) -> C:
        built = self.component(self.options, context)
        if state is not None:
            built.state = state
        return built

    def walk(self) -> Iterator["Spec[Any]"]:
        """This component and all that it wraps."""
        yield self
        yield from _nested(self.options)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        dump = core_schema.plain_serializer_function_ser_schema(lambda spec: spec.dump())
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=dump)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"x-component": cls.role}


def _nested(value: Any) -> Iterator[Spec[Any]]:
    if isinstance(value, Spec):
        yield from value.walk()
    elif isinstance(value, BaseModel | dict | list | tuple):
        for item in value if isinstance(value, list | tuple) else dict(value).values():
            yield from _nested(item)


def describe_problems(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        message = problem["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, problem["loc"]))
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems[:4])


class SourceSpec(Spec[FeatureSource]):
    role = FeatureSource.role


class ClassifierSpec(Spec[Classifier]):
    role = Classifier.role


class PostprocessorSpec(Spec[Postprocessor]):
    role = Postprocessor.role

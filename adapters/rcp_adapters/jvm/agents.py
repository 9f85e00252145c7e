"""Vetting the agent classes that users name, and giving them their parameters.

A class takes parameters by having the engine's usual constructor with one more argument, of a class
called `Parameters`. That class's public fields are the keys, and their first values the defaults.
"""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, create_model

from rcp_adapters.jvm.machine import JavaError, Loader, java, java_errors
from rcp_runner import Settings, SetupError

CLASSPATH_HINT = "For your own agent, give its full class name and set `classpath`."

_HOLDER = "Parameters"
_MAX_FLOAT = 3.4e38
_KEY_TYPES: dict[str, tuple[type, dict[str, Any]]] = {
    "boolean": (bool, {}),
    "int": (int, {"ge": -(2**31), "lt": 2**31}),
    "long": (int, {"ge": -(2**63), "lt": 2**63}),
    "float": (float, {"ge": -_MAX_FLOAT, "le": _MAX_FLOAT}),
    "double": (float, {}),
    "java.lang.String": (str, {}),
}


class AgentClass:
    """A concrete subclass of `base`, whose usual constructor takes the types named in `usual`."""

    def __init__(self, loader: Loader, name: str, base: str, *usual: str) -> None:
        self._name, self._plain, self._with_parameters = name, None, None
        for constructor in _constructors(loader, name, base):
            types = list(constructor.getParameterTypes())
            names = tuple(each.getName() for each in types)
            if names == usual:
                self._plain = constructor
            elif names[:-1] == usual and types and types[-1].getSimpleName() == _HOLDER:
                self._with_parameters, self._holder = constructor, types[-1]
        if self._plain is None and self._with_parameters is None:
            raise SetupError(
                f"The agent {name} needs a public constructor ({', '.join(usual)}), "
                f"or ({', '.join([*usual, _HOLDER])}) to take parameters."
            )
        self._fields = {} if self._with_parameters is None else self._read_fields()
        keys: dict[str, Any] = {key: _key(field) for key, field in self._fields.items()}
        self.keys: type[Settings] = create_model(_HOLDER, __base__=Settings, **keys)
        """For `parse_settings`, whose result the methods take. They ignore any further keys."""

    def create(self, parameters: Settings, *arguments: Any) -> Any:
        """A new agent. `arguments` are those of the usual constructor."""
        if self._plain is not None and not self._given(parameters):
            return self._plain.newInstance(*arguments)
        assert self._with_parameters is not None
        return self._with_parameters.newInstance(*arguments, self._fill(self._given(parameters)))

    def changed(self, parameters: Settings) -> str:
        """The values that are not the defaults, spelt in one way: for `canonical_agent`."""
        if not (given := self._given(parameters)):
            return ""
        now, default = self._texts(self._fill(given)), self._texts(self._fill({}))
        return ",".join(f"{key}={now[key]}" for key in sorted(now) if now[key] != default[key])

    def _given(self, parameters: Settings) -> dict[str, Any]:
        return parameters.model_dump(include=set(self._fields), exclude_unset=True)

    def _read_fields(self) -> dict[str, Any]:
        try:
            with java_errors():
                self._fill({})
        except JavaError as error:
            raise SetupError(
                f"The {_HOLDER} of {self._name} must be a public static class that can be made "
                f"without arguments: {error.summary}"
            ) from None
        modifier = java("java.lang.reflect.Modifier")
        return {
            str(field.getName()): field
            for field in self._holder.getFields()
            if not field.getModifiers() & (modifier.STATIC | modifier.FINAL)
            and not field.getName().startswith("_")
            and (field.getType().getName() in _KEY_TYPES or field.getType().isEnum())
        }

    def _fill(self, values: Mapping[str, Any]) -> Any:
        holder = self._holder.getConstructor().newInstance()
        for key, value in values.items():
            field, kind = self._fields[key], self._fields[key].getType()
            if kind.isPrimitive():
                getattr(field, f"set{kind.getName().capitalize()}")(holder, value)
            else:
                field.set(holder, _constants(kind)[value] if kind.isEnum() else value)
        return holder

    def _texts(self, holder: Any) -> dict[str, str]:
        return {key: str(field.get(holder)) for key, field in self._fields.items()}


def _constructors(loader: Loader, name: str, base: str) -> list[Any]:
    try:
        kind = loader[name].class_
        with java_errors():
            constructors = list(kind.getConstructors())
    except JavaError as error:
        raise SetupError(
            f"The agent {name} cannot be loaded: {error.summary}. Check that `classpath` holds "
            "its libraries, and that it was compiled for this engine and this Java."
        ) from None
    modifier = java("java.lang.reflect.Modifier")
    if not loader[base].class_.isAssignableFrom(kind):
        raise SetupError(f"The agent {name} must extend {base}.")
    if modifier.isAbstract(kind.getModifiers()) or not modifier.isPublic(kind.getModifiers()):
        raise SetupError(f"The agent {name} must be a public class that is not abstract.")
    return constructors


def _key(field: Any) -> tuple[Any, Any]:
    """A field as pydantic declares one. Its default stays in Java."""
    kind = field.getType()
    if kind.isEnum():
        return Literal[tuple(_constants(kind))], None
    annotation, bounds = _KEY_TYPES[kind.getName()]
    return annotation, Field(None, **bounds)


def _constants(enum: Any) -> dict[str, Any]:
    return {str(constant.name()): constant for constant in enum.getEnumConstants()}

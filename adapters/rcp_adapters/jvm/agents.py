"""Vetting the agent classes that users name."""

from typing import Any

from rcp_adapters.jvm.machine import JavaError, Loader, java, java_errors
from rcp_runner import SetupError

CLASSPATH_HINT = "For your own agent, give its full class name and set `classpath`."


def find_constructor(loader: Loader, name: str, base: str, *parameters: str) -> Any:
    """The public constructor of `name`, which must be a concrete subclass of `base`."""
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
    for constructor in constructors:
        if tuple(each.getName() for each in constructor.getParameterTypes()) == parameters:
            return constructor
    raise SetupError(f"The agent {name} needs a public constructor ({', '.join(parameters)}).")

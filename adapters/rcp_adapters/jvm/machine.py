"""The worker's one JVM, reached through JPype. It lasts as long as the process."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rcp_runner import RcpError, SetupError

_OPTIONS = (
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    # Leave signals to the worker, which must outlive those that a batch system sends.
    "-Xrs",
    # A worker has one core. Other collectors would take time from its neighbours' agents.
    "-XX:+UseSerialGC",
    # Thread pools swallow this error, and the size of the heap must never decide a score.
    "-XX:+ExitOnOutOfMemoryError",
    # Traces tell an agent's fault from the engine's, however often it has been thrown.
    "-XX:-OmitStackTraceInFastThrow",
    # A killed JVM would leave a file behind.
    "-XX:-UsePerfData",
)
_GET_JAVA = "Install Java 11 or later (a JRE is enough), or set JAVA_HOME to where it is."
_FRAMES_SHOWN = 4
_MAX_CAUSES = 10


class JavaError(RcpError):
    """A Java exception, as plain values."""

    def __init__(self, throwable: Any) -> None:
        chain = [throwable]
        while len(chain) < _MAX_CAUSES and (cause := chain[-1].getCause()) is not None:
            chain.append(cause)
        root = chain[-1]
        self.summary = str(root.toString()).strip()[:1000]
        self.classes = {frame.getClassName() for each in chain for frame in each.getStackTrace()}
        """Every class that was on the stack."""
        self.is_linkage = any(isinstance(each, java("java.lang.LinkageError")) for each in chain)
        """A class is missing, or does not fit this engine or this Java."""
        frames = list(root.getStackTrace())[:_FRAMES_SHOWN]
        super().__init__("\n  at ".join([self.summary, *map(str, frames)]))


@contextmanager
def java_errors() -> Iterator[None]:
    """Raise Java's exceptions as `JavaError`."""
    import jpype

    try:
        yield
    except jpype.JException as error:
        raise JavaError(error) from None


def start(heap_mb: int) -> None:
    """Start the JVM, unless it is running. Engines are loaded afterwards, each by a `Loader`."""
    import jpype

    if jpype.isJVMStarted():
        return
    # JPype itself never looks at PATH, which is all that conda and environment modules may set.
    if not os.environ.get("JAVA_HOME") and (program := shutil.which("java")):
        home = Path(program).resolve().parent.parent
        if (home / "lib/server").is_dir():  # Else it is only a launcher, as on macOS.
            os.environ["JAVA_HOME"] = str(home)
    try:
        library = jpype.getDefaultJVMPath()
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException):
        raise SetupError(f"Java was not found. {_GET_JAVA}") from None
    try:
        jpype.startJVM(
            library, f"-Xmx{heap_mb}m", *_OPTIONS, classpath=[], convertStrings=True, interrupt=True
        )
    except (OSError, RuntimeError) as error:
        raise SetupError(f"The Java at {library} did not start: {error}. {_GET_JAVA}") from None


def java(name: str) -> Any:
    """A class of the Java platform."""
    import jpype

    return jpype.JClass(name)


def java_version() -> str:
    return str(java("java.lang.System").getProperty("java.version"))


def implement(interface: Any, **methods: Any) -> Any:
    """A Java object whose `interface` is served by Python functions. It needs no compiler."""
    import jpype

    return jpype.JProxy(interface, dict=methods)


def private_field(kind: Any, name: str) -> Any:
    field = kind.class_.getDeclaredField(name)
    field.setAccessible(True)
    return field


class Loader:
    """Loads classes from `entries`, apart from those of every other loader but its `parent`."""

    def __init__(self, entries: Iterable[Path], parent: "Loader | None" = None) -> None:
        # Unlike Java's own conversion, `as_uri` escapes `+`, which Ludii would read as a space.
        uris = [path.resolve().as_uri() + ("/" if path.is_dir() else "") for path in entries]
        urls = java("java.net.URL")[:]([java("java.net.URI")(uri).toURL() for uri in uris])
        above = parent._loader if parent else java("java.lang.ClassLoader").getSystemClassLoader()
        self._loader: Any = java("java.net.URLClassLoader")(urls, above)
        self._classes: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        """The class called `name`, initialised."""
        import jpype

        if name not in self._classes:
            with java_errors():
                found = java("java.lang.Class").forName(name, True, self._loader)
                self._classes[name] = jpype.JClass(found)
        return self._classes[name]

    def activate(self) -> None:
        """Serve the libraries that find their resources through the current thread."""
        java("java.lang.Thread").currentThread().setContextClassLoader(self._loader)

"""The settings and the start-up that every Java engine's adapter has."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from rcp_adapters.jvm import machine
from rcp_adapters.jvm.classpath import Classpath
from rcp_runner import Adapter, Settings

# Compiled code, class metadata, thread stacks and Python.
_MB_BESIDE_HEAP = 1024


class JvmSettings(Settings):
    classpath: list[Path] = Field(default_factory=list)
    """Jars and folders of classes that hold your own agents and their libraries."""
    heap_mb: int = Field(2048, ge=64, le=1_000_000)
    """The most that each worker's Java heap may grow to, in megabytes."""


class JvmAdapter(Adapter):
    """Starts the JVM. Find the engine's files first: their absence is the likelier mistake."""

    timed = True

    def __init__(self, settings: JvmSettings) -> None:
        super().__init__(settings)
        self.own_classes = Classpath(settings.classpath)
        self.memory_mb = 1.1 * settings.heap_mb + _MB_BESIDE_HEAP
        machine.start(settings.heap_mb)

    def versions(self) -> Mapping[str, str]:
        return {"java": machine.java_version()}

    def cpu_seconds(self) -> float:
        """Finer than the default, which counts in hundredths: a match may take less than one."""
        children = os.times()
        return time.process_time() + children.children_user + children.children_system

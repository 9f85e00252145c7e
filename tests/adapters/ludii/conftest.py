import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import pytest

from tests.adapters.jvm.support import engine, quick_java


@pytest.fixture(scope="session")
def inside():
    """Calls a function of `probes` in another process, whose JVM it can look into."""
    engine("LUDII_JAR")
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        with mock.patch.dict(os.environ, quick_java()):
            pool.submit(int).result()
        yield lambda probe, *arguments, **keys: pool.submit(probe, *arguments, **keys).result()

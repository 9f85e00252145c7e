"""The short form of benchmarks/faults.py: each fault once."""

import random
import sys

import pytest

from benchmarks.faults import LOCAL_FAULTS, survive

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it limits another process")


def test_a_campaign_survives_every_local_fault(tmp_path):
    assert survive(tmp_path, LOCAL_FAULTS, random.Random(1)) > len(LOCAL_FAULTS)


def test_a_tournament_survives_kills_on_dask(tmp_path):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    faults = ["kill_coordinator", "lose_dask_worker"]
    assert survive(tmp_path, faults, random.Random(1), on_dask=True, tournament=True) > 1

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets."""
    if not os.environ.get("BIOCLUST_DATA"):
        pytest.skip("BIOCLUST_DATA is not set, so there is no real data to test on")
    return Path(os.environ["BIOCLUST_DATA"])

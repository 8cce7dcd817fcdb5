import pytest

from tests.model.export.engines import POSTGRES


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def dialect(request):
    if request.param == "postgresql" and not POSTGRES:
        pytest.skip("RULES_POSTGRES names no server.")
    return request.param

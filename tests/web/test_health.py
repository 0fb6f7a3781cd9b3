from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from muse_exporter.settings import Settings
from muse_exporter.web.app import create_app


@pytest.mark.parametrize("method", ["GET", "HEAD"])
@pytest.mark.parametrize(("is_well", "status"), [(True, 200), (False, 503)])
def test_supervisors_may_ask_with_get_or_head(method, is_well, status):
    client = TestClient(create_app(SimpleNamespace(ready=is_well, healthy=is_well), Settings(), None))
    assert [client.request(method, path).status_code for path in ("/healthz", "/readyz")] == [status, status]

"""The SCIM door, judged by scim2-tester."""

import httpx2
from scim2_client.engines.httpx2 import SyncSCIMClient
from scim2_tester import Status, check_server

PASSED = {Status.SUCCESS, Status.COMPLIANT}


def test_scim2_tester_finds_no_fault(viewshed):
    headers = {"Authorization": f"Bearer {viewshed.key}"}
    with httpx2.Client(
        base_url=f"{viewshed.url}/scim/v2", headers=headers, trust_env=False
    ) as http:
        results = check_server(SyncSCIMClient(http))

    faults = [f"{r.status.name} {r.title}: {r.reason}" for r in results if r.status not in PASSED]
    assert not faults, "\n".join(faults)
    assert {result.resource_type for result in results} >= {"User", "Group"}
    assert len(results) > 200

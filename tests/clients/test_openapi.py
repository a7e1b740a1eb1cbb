"""Schemathesis against the OpenAPI document: no 500, and no answer that the document lacks."""

import os
import subprocess
from pathlib import Path

import pytest

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
TYPES = ["agent", "skill", "prompt", "knowledge_base", "connected_app", "artifact"]


# The coverage phase tries each bound of each schema, which the server must then enforce.
@pytest.mark.parametrize(
    ("phase", "more_checks"), [("coverage", ["negative_data_rejection"]), ("fuzzing", [])]
)
def test_generated_requests_find_no_fault(viewshed, tmp_path, phase, more_checks):
    owned = {"kind": "resource", "name": "Thing", "owner": viewshed.admin_id}
    viewshed.load([{**owned, "id": kind, "type": kind} for kind in TYPES])
    command = [
        *["schemathesis", "run", f"{viewshed.url}/openapi.json", "--url", viewshed.url],
        *["--header", f"Authorization: Bearer {viewshed.admin_token}"],
        *["--checks", ",".join(CHECKS + more_checks), "--max-examples", "15", "--seed", "1"],
        *["--phases", phase, "--suppress-health-check", "all", "--no-color"],
        # It never ends.
        *["--exclude-path", "/v1/events"],
    ]
    environment = {
        **os.environ,
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("openapi_hooks.py")),
        "VIEWSHED_URL": viewshed.url,
        "VIEWSHED_ADMIN": viewshed.admin_id,
    }
    run = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert viewshed.admin().get("/v1/me").is_success, "the run lost its credential on the way"

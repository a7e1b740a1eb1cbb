"""The example portal, run as its guide says."""

import json
import subprocess
import sys

from conftest import ROOT

EXAMPLE = ROOT / "examples/own-portal"


def test_the_example_keeps_viewshed_in_step_and_obeys_it(viewshed, tmp_path):
    viewshed.run("import", "--org", "acme", str(EXAMPLE / "people.jsonl"))
    key = viewshed.run("key", "create", "--org", "acme", "--scope", "import,authzen")["key"]
    prompts = json.loads((EXAMPLE / "catalogue.json").read_text())

    def portal(*arguments):
        catalogue = tmp_path / "catalogue.json"
        catalogue.write_text(json.dumps(prompts))
        done = subprocess.run(
            [sys.executable, EXAMPLE / "portal.py", "--catalogue", catalogue, *arguments],
            env={"VIEWSHED_URL": viewshed.url, "VIEWSHED_KEY": key},
            capture_output=True,
            text=True,
            check=False,
        )
        return (done.stdout + done.stderr).splitlines()

    assert portal("sync") == ['{"resource.created": 2}']
    assert portal("sync") == ["{}"]
    assert portal("list", "ana@example.com") == ["Meeting notes", "Quote letter"]
    assert portal("list", "bo@example.com") == ["Meeting notes"]
    assert portal("open", "ana", "portal:quote-letter") == ["Write a quote for {{customer}}."]
    assert portal("open", "bo", "portal:quote-letter") == ["Not found"]
    assert portal("open", "bo", "portal:none") == ["Not found"]

    prompts[0]["deny"] = []
    prompts[1]["deleted"] = True
    assert json.loads(portal("sync")[0]) == {"resource.deleted": 1, "sharing.changed": 1}
    assert portal("list", "bo") == ["Quote letter"]

    key = "revoked"
    assert portal("open", "ana", "portal:quote-letter")[0].startswith("Viewshed refused")

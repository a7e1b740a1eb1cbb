"""A portal that keeps its own prompts, and asks Viewshed who may see them.

Set VIEWSHED_URL, and VIEWSHED_KEY to a key with the scopes import and authzen.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

Json = dict[str, Any]


def post(path: str, body: str, media_type: str = "application/json") -> Any:
    headers = {"Authorization": f"Bearer {os.environ['VIEWSHED_KEY']}", "Content-Type": media_type}
    request = Request(os.environ["VIEWSHED_URL"] + path, body.encode(), headers)
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def record(prompt: Json) -> Json:
    """What Viewshed needs to decide. The prompt's text never leaves this portal."""
    identity = {"kind": "resource", "id": prompt["id"]}
    if prompt.get("deleted"):
        return {**identity, "deleted": True}
    sharing = {"org_wide": prompt["everyone"], "allow": prompt["allow"], "deny": prompt["deny"]}
    return {**identity, "type": "prompt", "name": prompt["name"], **sharing}


def sync(prompts: list[Json]) -> Any:
    """Sends the whole state, so that repeating it is harmless and repairs a missed change."""
    lines = "\n".join(json.dumps(record(prompt)) for prompt in prompts)
    return post("/v1/import?replace_denies=true", lines, "application/jsonl")["changes"]


def reading(person: str, resource: Json) -> Json:
    return {
        "subject": {"type": "user", "id": person},
        "action": {"name": "read"},
        "resource": {"type": "prompt", **resource},
    }


def visible_ids(person: str) -> Iterator[str]:
    page: Json = {}
    while True:
        question = {**reading(person, {}), "page": page}
        answer = post("/access/v1/search/resource", json.dumps(question))
        yield from (result["id"] for result in answer["results"])
        page = {"token": answer["page"]["next_token"]}
        if not page["token"]:
            return


def may_read(person: str, prompt_id: str) -> bool:
    answer = post("/access/v1/evaluation", json.dumps(reading(person, {"id": prompt_id})))
    return answer["decision"] is True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).with_name("catalogue.json")
    parser.add_argument("--catalogue", type=Path, default=default)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("sync", help="tell Viewshed of every prompt and its sharing")
    commands.add_parser("list", help="list what a person may see").add_argument("person")
    opening = commands.add_parser("open", help="show a prompt to a person")
    opening.add_argument("person")
    opening.add_argument("id")
    arguments = parser.parse_args()

    catalogue = json.loads(arguments.catalogue.read_text(encoding="utf-8"))
    prompts = {prompt["id"]: prompt for prompt in catalogue if not prompt.get("deleted")}
    if arguments.command == "sync":
        print(json.dumps(sync(catalogue)))
    elif arguments.command == "list":
        for prompt_id in visible_ids(arguments.person):
            if prompt_id in prompts:
                print(prompts[prompt_id]["name"])
    # Asking first gives a hidden prompt and a missing one the same path and the same answer.
    elif may_read(arguments.person, arguments.id) and arguments.id in prompts:
        print(prompts[arguments.id]["text"])
    else:
        sys.exit("Not found")


if __name__ == "__main__":
    # Without an answer from Viewshed, nothing is shown.
    try:
        main()
    except HTTPError as error:
        sys.exit(f"Viewshed refused: {error.read().decode()}")
    except URLError as error:
        sys.exit(f"Viewshed cannot be reached: {error.reason}")

"""Steers generated requests at things that exist, and keeps them on this machine."""

import os
import zlib

import schemathesis

EXISTING = {
    "/v1/resources/{id}/file": ["artifact"],
    "/v1/resources/{id}/archive": ["skill"],
    "/v1/resources/": ["agent", "skill", "prompt", "connected_app", "artifact"],
    "/v1/visibility/": ["prompt", "agent"],
    "/v1/library/": ["prompt", "knowledge_base"],
    "/v1/apps/": ["connected_app"],
    "/v1/agents/": ["agent"],
    "/v1/knowledge/": ["knowledge_base", "me"],
    "/v1/people/": ["ana"],
    "/v1/groups/": ["contractors"],
    "/v1/departments/": ["sales"],
}


def on_loopback(value):
    if isinstance(value, dict):
        return {key: on_loopback(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [on_loopback(inner) for inner in value]
    is_address = isinstance(value, str) and "http" in value.lower()
    return os.environ["VIEWSHED_URL"] if is_address else value


@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict):
        case.body = on_loopback(case.body)
    if not case.path_parameters:
        return
    name, value = next(iter(case.path_parameters.items()))
    existing = next((ids for start, ids in EXISTING.items() if case.path.startswith(start)), [])
    draw = zlib.crc32(repr((value, case.body, case.query)).encode("utf-8", "replace"))
    if case.method.upper() == "DELETE" or value == os.environ["VIEWSHED_ADMIN"]:
        case.path_parameters[name] = f"{value}-absent"
    elif existing and draw % 4:
        case.path_parameters[name] = existing[draw // 4 % len(existing)]

"""Skills over MCP, as the official Python client lists, reads and verifies them."""

import asyncio
import io
import zipfile
from collections.abc import Awaitable, Callable, Mapping

import pytest
from agents import ok
from conftest import Viewshed
from mcp import MCPError
from mcp.extensions.skills.client import SkillsClient, SkillsClientExtension
from test_mcp import REVISIONS, connect, make_token

NAMED = "name: quoting\ndescription: How to quote\n"
# Front matter that is stored, and the fields that a client is to find in it.
STRICT: list[tuple[str, dict[str, object]]] = [
    (f"---\n{NAMED}---\n", {}),
    (f"\ufeff---\n{NAMED}# R&D\nlicense: MIT\n---\n".replace("\n", "\r\n"), {"license": "MIT"}),
    (
        f'---\n{NAMED}metadata:\n  version: "1.0"\n  on: 2026-01-01\n  tags: [a, 2, true]\n---\n',
        {"metadata": {"version": "1.0", "on": "2026-01-01", "tags": ["a", 2, True]}},
    ),
    ("---\nname: quoting\ndescription: >\n  Q & A\n---\n", {"description": "Q & A\n"}),
]
LOOSE: list[tuple[str, dict[str, object]]] = [
    ("---\ndescription: How to quote\n---\n", {"name": "bao-gia"}),
    ("---\nname: My_Quotes 2\ndescription: How to quote\n---\n", {"name": "my-quotes-2"}),
    ("---\nname: 見積\ndescription: How to quote\n---\n", {"name": "bao-gia"}),
    ("---\nname: quoting\ndescription: Use when: asked\n---\n", {"description": "Use when: asked"}),
    (f"---\nname: quoting\ndescription: {'ừ' * 1500}\n---\n", {"description": "ừ" * 1024}),
    ("---\nname: 7\ndescription: 42\n---\n", {"name": "7", "description": "42"}),
    (f"\n\n  ---\n{NAMED}---\n", {}),
    (f"---\n{NAMED}hint: [file] [tone]\ntop: 3\n---\n", {"hint": "[file] [tone]", "top": 3}),
    (f"---\n{NAMED}a: &x [1]\nb: *x\n---\n", {"a": "&x [1]", "b": "*x"}),
    (f"---\n{NAMED}a: !!str 5\n---\n", {"a": "5"}),
    (f"---\n{NAMED}a: 010\nb: 0b11\n---\n", {"a": "010", "b": 3}),
    (f"---\n{NAMED}a: .inf\n---\n", {"a": ".inf"}),
    (f"---\n{NAMED}a: 1\na: 2\n---\n", {"a": 2}),
    (f'---\n{NAMED}a: "x\\u2028y"\nb: x\u0085\n---\n', {"a": "x\u2028y", "b": "x"}),
]


def add_skill(viewshed: Viewshed, id: str, files: Mapping[str, str | bytes]) -> None:
    record = {"kind": "resource", "id": id, "type": "skill", "name": "Báo giá", "owner": "cy"}
    viewshed.load([record | {"org_wide": True, "deny": [{"group": "contractors"}]}])
    folder = io.BytesIO()
    with zipfile.ZipFile(folder, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    ok(viewshed.person("cy").put(f"/v1/resources/{id}/archive", content=folder.getvalue()))


def as_person(
    viewshed: Viewshed, person: str, mode: str, act: Callable[[SkillsClient], Awaitable[None]]
) -> None:
    async def run() -> None:
        token, extensions = make_token(viewshed, person)["token"], [SkillsClientExtension()]
        async with connect(viewshed, token, mode, extensions=extensions) as (client, _):
            await act(client.extension(SkillsClientExtension))

    asyncio.run(run())


def test_every_file_of_a_skill_verifies_and_a_hidden_skill_is_a_missing_one(
    viewshed: Viewshed,
) -> None:
    files = {
        "SKILL.md": f"---\n{NAMED}---\nSee the rates.".encode(),
        "bảng giá/100% #1?.csv": b"\xef\xbb\xbfa,b\r\n",
        "logo.png": b"\x89PNG\x00\xff",
        "empty.txt": b"",
    }
    add_skill(viewshed, "hr:Rules@2", files)
    uri = "skill://hr%3ARules%402/quoting/SKILL.md"

    async def reads(skills: SkillsClient) -> None:
        [skill] = (await skills.list_skills()).skills
        assert (skill.uri, len(skill.resources)) == (uri, len(files))
        assert (await skills.get_skill(uri)).skill == skill
        respelt = (await skills.get_skill("skill://hr:Rules@2/quoting/SKILL.md")).skill
        for path, content in files.items():
            assert (await skills.read_file(skill, path)).content == content
            assert (await skills.read_file(respelt, path)).content == content
        with pytest.raises(MCPError, match="not found"):
            await skills.get_skill(uri.replace("quoting", "other"))

    async def finds_nothing(skills: SkillsClient) -> None:
        assert (await skills.list_skills()).skills == []
        errors = []
        for asked in [uri, "skill://nothing/quoting/SKILL.md"]:
            with pytest.raises(MCPError) as refusal:
                await skills.get_skill(asked)
            errors.append(refusal.value.error)
        assert errors[0] == errors[1] and errors[0].code == -32602

    for mode in REVISIONS:
        as_person(viewshed, "ana", mode, reads)
        as_person(viewshed, "bo", mode, finds_nothing)


def test_loose_front_matter_verifies_too_and_strict_is_served_as_written(
    viewshed: Viewshed,
) -> None:
    body = "Round up.\n---\nAlways."
    for number, (head, _) in enumerate(STRICT + LOOSE):
        add_skill(viewshed, f"s{number}", {"SKILL.md": head + body})

    async def reads(skills: SkillsClient) -> None:
        listed = {skill.uri.split("/")[2]: skill for skill in (await skills.list_skills()).skills}
        for number, (head, fields) in enumerate(STRICT + LOOSE):
            skill = listed[f"s{number}"]
            assert skill.frontmatter == {"name": "quoting", "description": "How to quote"} | fields
            text = (await skills.read_file(skill)).text
            assert text.endswith(body)
            assert (text == head.lstrip("\ufeff") + body) == (number < len(STRICT)), head

    as_person(viewshed, "ana", "auto", reads)

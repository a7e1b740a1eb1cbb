"""The Markdown files point only at files, headings and tests that exist."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from conftest import ROOT
from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable("table")
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def links(page: Path) -> list[str]:
    blocks = MARKDOWN.parse(page.read_text())
    spans = [span for block in blocks for span in block.children or []]
    return [str(span.attrs[key]) for span in spans for key in ("href", "src") if key in span.attrs]


def anchors(page: Path) -> set[str]:
    """Of its headings, as GitHub spells them."""
    blocks = MARKDOWN.parse(page.read_text())
    titles = [blocks[i + 1].content for i, it in enumerate(blocks) if it.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def target(page: Path, link: str) -> Path:
    path = unquote(urlsplit(link).path)
    return (page.parent / path).resolve() if path else page


def resolves(page: Path, link: str) -> bool:
    file, anchor = target(page, link), urlsplit(link).fragment
    return file.exists() and (not anchor or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_and_anchors_resolve(page: Path) -> None:
    relative = [link for link in links(page) if not urlsplit(link).scheme]
    assert [link for link in relative if not resolves(page, link)] == []


def test_the_index_lists_every_page() -> None:
    index = ROOT / "docs/README.md"
    listed = {target(index, link) for link in links(index)}
    assert set(ROOT.glob("docs/**/*.md")) - listed == {index}


def test_the_guarantees_name_tests_that_exist() -> None:
    rows = (ROOT / "docs/engineer/guarantees.md").read_text().splitlines()
    cells = [row.split("|")[2] for row in rows if row.startswith("|")]
    names = [name for cell in cells for name in re.findall(r"`(.+?)`", cell)]

    def exists(name: str) -> bool:
        module = ROOT / "crates/viewshed/tests/it" / name.replace("::", "/")
        places = [module, module.with_suffix(".rs"), ROOT / "tests" / name]
        return any(place.exists() for place in places)

    assert names
    assert [name for name in names if not exists(name)] == []

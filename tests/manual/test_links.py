"""Every link of the README and the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    seen = Counter()
    for opening, heading in pairwise(parse(page)):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children)
            slug = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def links(page):
    """The file and the anchor of each link or image that stays within the project."""
    for token in parse(page):
        for part in token.children or []:
            target = urlsplit(part.attrs.get("href") or part.attrs.get("src") or "")
            if not target.scheme and (target.path or target.fragment):
                file = page.parent / unquote(target.path) if target.path else page
                yield file.resolve(), unquote(target.fragment)


def broken(page):
    return [
        f"{file.name}#{anchor}".rstrip("#")
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert broken(page) == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}


def test_a_missing_file_image_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# `make run`, and φ\n# Two\n# Two\n```sh\n# comment\n[no](link.md)\n```\n"
        "[a](#make-run-and-φ) [b](a.md#two-1) [c](https://example.org/x)\n"
        "[d](b.md) ![e](e.svg)\n\n| x |\n| - |\n| [f](a.md#comment) |\n"
    )
    assert broken(page) == ["b.md", "e.svg", "a.md#comment"]

"""Turn the Markdown pages of this folder into the HTML that F1 opens.

Building or installing the add-on runs this. To refresh the help of an editable install, run
`python doc/build_help.py`.
"""

import re
import shutil
from html import escape
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

DOC = Path(__file__).resolve().parent
#: Where the help stands, from the root of a checkout or of a wheel.
HELP = Path("orangecontrib/rules/help")

# Orange reads the index as XML, so every tag is closed.
PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8" /><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1" />
<link rel="stylesheet" href="{root}help.css" /></head>
<body><nav><a href="{root}index.html">Orange3-Rules</a></nav>
{body}</body></html>"""

MARKDOWN = MarkdownIt("commonmark").enable("table")


def build(target: Path, source: Path = DOC) -> None:
    pages = sorted(path.relative_to(source) for path in source.rglob("*.md"))
    titles = {page: _write_page(page, source, target) for page in pages}
    widgets = {page: title for page, title in titles.items() if page.parent.name == "widgets"}
    others = {page: title for page, title in titles.items() if page not in widgets}
    body = f"<h1>Rules</h1>{_section('Widgets', widgets)}{_section('Manual', others)}"
    _write(target / "index.html", PAGE.format(title="Rules", root="", body=body))
    shutil.copyfile(DOC / "help.css", target / "help.css")


def _section(heading: str, titles: dict[Path, str]) -> str:
    """Orange finds a widget's page by its name among the links of the section "widgets"."""
    items = "".join(
        f'<li><a href="{page.with_suffix(".html").as_posix()}">{escape(title)}</a></li>\n'
        for page, title in titles.items()
    )
    return f'<section id="{heading.lower()}"><h2>{heading}</h2><ul>\n{items}</ul></section>\n'


def _write_page(page: Path, source: Path, target: Path) -> str:
    """Returns the page's title."""
    tokens = MARKDOWN.parse((source / page).read_text(encoding="utf-8"))
    headings = []
    for before, token in zip(tokens, tokens[1:]):
        children = token.children or []
        if before.type == "heading_open":
            headings.append("".join(child.content for child in children))
            before.attrSet("id", re.sub(r"[^\w\- ]", "", headings[-1].lower()).replace(" ", "-"))
        for child in children:
            if child.type in ("link_open", "image"):
                _carry_link(child, source / page.parent, source, target)
    title = headings[0] if headings else page.stem
    body = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
    html = PAGE.format(title=escape(title), root="../" * (len(page.parts) - 1), body=body)
    _write(target / page.with_suffix(".html"), html)
    return title


def _carry_link(token: Token, folder: Path, source: Path, target: Path) -> None:
    """Point a link at the HTML page, or bring along the file that it names."""
    attribute = "src" if token.type == "image" else "href"
    url = urlsplit(str(token.attrs[attribute]))
    if url.scheme or not url.path:
        return
    linked = (folder / unquote(url.path)).resolve()
    if not linked.is_relative_to(source) or linked.is_dir():
        del token.attrs[attribute]  # only a checkout has it, so its name stays as plain text
    elif linked.suffix == ".md":
        token.attrs[attribute] = url._replace(path=url.path.removesuffix("md") + "html").geturl()
    elif linked.exists():  # a dead link fails the tests, not the user's install
        copy = target / linked.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(linked, copy)
        if token.type == "image" and linked.parent == source / "widgets" / "images":
            # Screenshots have two pixels to the point. A PNG's header holds its width.
            token.attrSet("width", int.from_bytes(linked.read_bytes()[16:20]) // 2)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    build(DOC.parent / HELP)

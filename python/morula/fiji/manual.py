"""The manual as web pages in one jar, which the dialogs' Help buttons open without Python or a network."""

import html
import io
import re
import zipfile
from pathlib import Path

from markdown_it import MarkdownIt

MANUAL = "Morula/morula-manual.jar"
"""The jar's place in `plugins`. Fiji's updater takes jars, and no web pages."""
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 56em; margin: 2em auto; padding: 0 1em; }}
table {{ border-collapse: collapse; }}
th, td {{ border-bottom: 1px solid #ddd; padding: .3em .7em; text-align: left; vertical-align: top; }}
pre {{ background: #f4f4f4; padding: .7em; overflow: auto; }}
img {{ max-width: 100%; }}
</style>
<p><a href="{home}">Morula's manual</a></p>
{body}</html>
"""


def manual_jar(top: Path) -> bytes:
    """Return the jar, made from the README, the licence and `docs` in `top`. The same pages give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as jar:
        jar.writestr(zipfile.ZipInfo("LICENSE.txt"), (top / "LICENSE").read_bytes())
        for path in [top / "README.md", *sorted(each for each in (top / "docs").rglob("*") if each.is_file())]:
            name, content = path.relative_to(top), path.read_bytes()
            if path.suffix == ".md":
                home = "../" * (len(name.parts) - 1) + "README.html"
                name, content = name.with_suffix(".html"), _page(content.decode(), home).encode()
            jar.writestr(zipfile.ZipInfo(name.as_posix()), content)
    return packed.getvalue()


def _page(text: str, home: str) -> str:
    """Return a page as HTML. Headings get the anchors that GitHub gives them, so that the links between pages hold."""
    markdown = MarkdownIt("commonmark").enable("table")
    tokens, titles = markdown.parse(text), []
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            titles.append(tokens[at + 1].content)
            token.attrSet("id", re.sub(r"[^\w -]", "", titles[-1].lower()).replace(" ", "-"))
    body = re.sub(r'(href="[^":]*)\.md\b', r"\1.html", markdown.renderer.render(tokens, markdown.options, {}))
    body = body.replace('href="LICENSE"', 'href="LICENSE.txt"')  # A browser shows no file that lacks an ending.
    return PAGE.format(title=html.escape(titles[0]), home=home, body=body)

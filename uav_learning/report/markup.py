"""HTML built as a tree, so that text can only ever be text."""

import base64
import string
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

TEMPLATE = Path(__file__).parent / "page.html"
Content = str | Element


def tag(name: str, *content: Content, **attributes: str) -> Element:
    """`name` may carry classes, as in `p.note`."""
    name, *classes = name.split(".")
    element = Element(name, attributes | ({"class": " ".join(classes)} if classes else {}))
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element


def table(
    headings: Sequence[str], rows: Iterable[Sequence[Content]], kind: str = "plain"
) -> Element:
    """Each row's first cell is its heading. A cell that is already a `td` is kept."""

    def cell(content: Content) -> Element:
        is_cell = isinstance(content, Element) and content.tag == "td"
        return content if is_cell else tag("td", content)  # type: ignore[return-value]

    head = [tag("thead", tag("tr", *(tag("th", text) for text in headings)))] if headings else []
    body = (tag("tr", tag("th", first), *map(cell, rest)) for first, *rest in rows)
    return tag("div.scrolls", tag(f"table.{kind}", *head, tag("tbody", *body)))


def image(svg: bytes, description: str) -> Element:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return tag("div.scrolls", tag("img", src=source, alt=description))


def document(title: str, *content: Element) -> str:
    parts = {"title": tag("title", title), "main": tag("main", *content)}
    written = {name: tostring(part, "unicode", "html") for name, part in parts.items()}
    return string.Template(TEMPLATE.read_text(encoding="utf-8")).substitute(written)

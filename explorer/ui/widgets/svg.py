"""Qt's SVG, made fit for other programs and for a place inside a web page."""

import re
import zlib
from xml.etree import ElementTree

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_POINT = re.compile(r"(-?[\d.]+(?:e[-+]?\d+)?),(-?[\d.]+(?:e[-+]?\d+)?)")
_XLINK = "http://www.w3.org/1999/xlink"


def tidied(svg: bytes) -> bytes:
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", svg.decode(errors="replace")))
    prefix = f"f{zlib.crc32(svg):x}-"  # so that two pictures on one page share no id
    for element in reversed(list(root.iter())):  # children first
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [it for it in element if len(it) or it.tag not in ("g", "title", "desc")]
        values = element.attrib
        for name, value in values.items():
            if name == "id":
                values[name] = prefix + value
            elif value.startswith("url(#"):
                values[name] = value.replace("#", f"#{prefix}", 1)
        if link := values.pop(f"{{{_XLINK}}}href", None):
            values["xlink:href"] = link
        if family := values.get("font-family"):
            values["font-family"] = f"'{family}', sans-serif"
        if any(child.get("vector-effect") == "non-scaling-stroke" for child in element):
            _flatten(element)
    width, height = root.attrib["viewBox"].split()[2:]
    root.attrib |= {"width": width, "height": height}
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": _XLINK}
    return ElementTree.tostring(root, encoding="unicode").encode()


def _flatten(group: ElementTree.Element) -> None:
    """Move a plot's lines from data to page coordinates. Many programs cannot keep their width."""
    if any(child.tag not in ("path", "polyline") for child in group):
        return
    numbers = group.attrib.pop("transform", "matrix(1,0,0,1,0,0)")[len("matrix(") : -1]
    xx, xy, yx, yy, dx, dy = map(float, numbers.split(","))

    def moved(point: re.Match[str]) -> str:
        x, y = map(float, point.groups())
        return f"{x * xx + y * yx + dx:.2f},{x * xy + y * yy + dy:.2f}"

    for child in group:
        name = "d" if child.tag == "path" else "points"
        child.set(name, _POINT.sub(moved, child.attrib[name]))
        child.attrib.pop("vector-effect", None)

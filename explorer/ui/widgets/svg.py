"""Qt's SVG, made fit for other programs and for a place inside a web page."""

import re
import zlib
from xml.etree import ElementTree

import numpy as np

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_POINT = re.compile(r"(-?[\d.]+(?:e[-+]?\d+)?),(-?[\d.]+(?:e[-+]?\d+)?)")
_REFERENCE = re.compile(r"url\(#([^)]+)\)")
_XLINK = "http://www.w3.org/1999/xlink"


def tidied(svg: bytes) -> bytes:
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", svg.decode(errors="replace")))
    prefix = f"f{zlib.crc32(svg):x}-"  # so that two pictures on one page share no id
    for element in reversed(list(root.iter())):  # children first
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [it for it in element if len(it) or it.tag not in ("g", "title", "desc")]
        values = element.attrib
        for name, value in values.items():
            values[name] = prefix + value if name == "id" else _rename(value, prefix)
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


def _rename(value: str, prefix: str) -> str:
    return _REFERENCE.sub(rf"url(#{prefix}\1)", value)


def _flatten(group: ElementTree.Element) -> None:
    """Move a plot's lines from data to page coordinates. Many programs cannot keep their width."""
    if any(child.tag not in ("path", "polyline") for child in group):
        return
    numbers = group.attrib.pop("transform", "matrix(1,0,0,1,0,0)")[len("matrix(") : -1]
    matrix = np.array(numbers.split(","), float).reshape(3, 2)

    def moved(point: re.Match[str]) -> str:
        x, y = np.array([*point.groups(), 1], float) @ matrix
        return f"{x:.2f},{y:.2f}"

    for child in group:
        name = "d" if child.tag == "path" else "points"
        child.set(name, _POINT.sub(moved, child.attrib[name]))
        child.attrib.pop("vector-effect", None)

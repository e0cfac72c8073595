"""A chart of ratios, as SVG."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

COLOURS = ["#0072b2", "#e69f00", "#009e73"]
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 720, 140, 50, 64, 30
BAR, GAP = 10, 9
TICK = 0.25


def add(parent: ElementTree.Element, tag: str, text: str | None = None, **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ElementTree.SubElement(parent, tag, named).text = text


def ratio_chart(title: str, programs: Sequence[str], series: Mapping[str, Mapping[str, float]]) -> str:
    """One group of bars for each program. A series may lack some of them."""
    group = len(series) * BAR + GAP
    floor = TOP + len(programs) * group
    tick_count = math.ceil(max(1, *(ratio for ratios in series.values() for ratio in ratios.values())) / TICK)
    unit = (WIDTH - LEFT - RIGHT) / (tick_count * TICK)
    size = {"width": str(WIDTH), "height": str(floor + BOTTOM), "font-family": "sans-serif", "font-size": "12"}
    svg = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size})
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", title, x=LEFT, y=22, font_size=14, font_weight="bold")
    for ratio in (tick * TICK for tick in range(tick_count + 1)):
        x = round(LEFT + ratio * unit)
        add(svg, "line", x1=x, x2=x, y1=TOP - GAP, y2=floor, stroke="black" if ratio == 1 else "#ddd")
        add(svg, "text", f"{ratio:g}", x=x, y=floor + 16, text_anchor="middle")
    for row, program in enumerate(programs):
        add(svg, "text", program, x=LEFT - 8, y=TOP + row * group + group // 2, text_anchor="end")
    for place, ((name, ratios), colour) in enumerate(zip(series.items(), COLOURS)):
        add(svg, "rect", x=LEFT + place * 120, y=34, width=BAR, height=BAR, fill=colour)
        add(svg, "text", name, x=LEFT + place * 120 + 16, y=43)
        for program, ratio in ratios.items():
            y = TOP + programs.index(program) * group + place * BAR
            add(svg, "rect", x=LEFT, y=y, width=round(ratio * unit), height=BAR - 1, fill=colour)
            add(svg, "text", f"{ratio:.2f}", x=round(LEFT + ratio * unit) + 4, y=y + 8, font_size=9)
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"

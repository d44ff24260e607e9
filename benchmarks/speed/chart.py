"""Draws the medians of the `peers` benchmark as bars, in SVG."""

from collections.abc import Iterator, Mapping
from typing import Any

_TITLES = {
    "recall_100": "Recall, 200 people × 100 memories",
    "recall_1000": "Recall, 20 × 1,000",
    "recall_10000": "Recall, 1 × 10,000",
    "write": "One write",
}
_STORES = {
    "memsteward": ("Memsteward", "#1f6f5c"),
    "langgraph": ("LangGraph", "#8a94a0"),
    "mem0": ("Mem0", "#8a94a0"),
    "floor": ("The floor", "#cfd4da"),
}
_WIDTH, _LEFT, _LONGEST, _ROW = 640, 110, 450, 22


def draw(measured: Mapping[str, Any]) -> str:
    lines = list(_lines(measured))
    height = _ROW * len(lines) + 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
            'font-family="sans-serif" font-size="13" fill="#1c2128">',
            "<title>Median milliseconds for each call. Shorter is better.</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *(f'<g transform="translate(0 {_ROW * at})">{line}</g>' for at, line in enumerate(lines) if line),
            "</svg>\n",
        ]
    )


def _lines(measured: Mapping[str, Any]) -> Iterator[str]:
    slowest = max(each["p50"] for work in _TITLES for each in measured[work].values())
    for work, title in _TITLES.items():
        yield f'<text x="12" y="22" font-weight="bold">{title}</text>'
        for store, figures in measured[work].items():
            (name, colour), length = _STORES[store], round(_LONGEST * figures["p50"] / slowest)
            yield (
                f'<text x="12" y="22">{name}</text>'
                f'<rect x="{_LEFT}" y="10" width="{length}" height="15" rx="2" fill="{colour}"/>'
                f'<text x="{_LEFT + length + 6}" y="22">{figures["p50"]:.1f} ms</text>'
            )

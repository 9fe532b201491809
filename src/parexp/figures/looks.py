"""Each method's colour and marker, which depend on the method alone and never on the figure."""

import zlib
from typing import Any

from parexp.figures.style import COLOURS, GREY
from parexp.stats import Row

# Options of matplotlib's `plot`.
Style = dict[str, Any]

# Nine colours and ten markers give 90 styles before one repeats.
_COLOURS = (*COLOURS[:6], "#332288", "#999933", "#44AA99")
_MARKERS = "os^DvPX<>d"
# Names that often share a figure are neighbours here, so their styles differ. Add at the end.
_ORDERS = (
    "balanced uniform uniform-gather pipeline concurrent auto per-request paired cuts grouped "
    "windows tiles serial slices fixed_base terms primes batch single prepared local "
    "balanced-gather",
    "binary window naf wnaf mof wmof complementary jsf dbns ladder glv",
    "plain montgomery montgomery-adx fold-fma fold-ifma barrett barrett-ifma ntt-fma ntt-ifma "
    "karatsuba-serial karatsuba parallel-montgomery bipartite tripartite multipartite-v1 "
    "multipartite-v2 parallel-fold parallel-fold-ifma parallel-ntt-fma parallel-ntt-ifma "
    "fft fft-fma fft-avx512 parallel-fft parallel-fft-fma parallel-fft-avx512 "
    "montgomery-ifma",
    "jacobian affine projective chudnovsky modified-jacobian complete lopez-dahab",
    "none tuned",
)
_PLACES = {name: place for order in _ORDERS for place, name in enumerate(order.split())}
_SERIAL, _THREADED = 24, 77  # how far their places are from those of the schedules on ranks
# Libraries are black or grey, and drawn with strokes. Users' contenders have colours of their own.
_LIBRARIES = {"gmp": ("+", GREY), "openssl": ("x", "black"), "ipp": ("1", COLOURS[7])}
_CONTENDER_COLOURS = ("#882255", "#AA3377", "#663300")


def _place(name: object) -> int:
    return _PLACES.get(str(name), zlib.crc32(str(name).encode(errors="replace")))


def numbered_style(place: int) -> Style:
    """The style at a place in the list of all."""
    return {"color": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}


def named_style(name: str) -> Style:
    """The style of a schedule, a kind of work or a coordinate system."""
    return numbered_style(_place(name))


def serial_style(kernel: str, recoding: str, coords: str, threads: int, arity: int = 0) -> Style:
    """The style of a method that does not split the exponent."""
    # The weights have no factor in common with 90, so a change of one name changes the style.
    place = _SERIAL + _place(kernel) + 7 * _place(recoding) + 11 * _place(coords) + 13 * arity
    return numbered_style(place + _THREADED * (threads > 1))


def method_style(row: Row) -> Style:
    """The style of a summary's row: by its schedule, or by its arithmetic if it is serial."""
    if row["implementation"] != "parexp":
        place = _place(row["implementation"])
        if row["role"] == "contender":
            colour = _CONTENDER_COLOURS[place % len(_CONTENDER_COLOURS)]
            return {"color": colour, "marker": (4 + place % 2, 1, 0), "markersize": 6.5}
        other = ("1234"[place % 4], ("black", GREY)[place // 4 % 2])
        marker, colour = _LIBRARIES.get(row["implementation"], other)
        return {"color": colour, "marker": marker, "markersize": 5.5, "markeredgewidth": 1}
    if row["schedule"] == "chain":
        return {"color": "black", "marker": "|", "markersize": 7}
    if row["schedule"] == "serial":
        return serial_style(*(row[a] for a in ("kernel", "recoding", "coords", "threads", "arity")))
    if row["schedule"] == "auto" and row["ranks"] == row["threads"] == 1:
        return named_style("serial")
    return numbered_style(_place(row["schedule"]) + _THREADED * (row["threads"] > 1))


def published_style(style: Style, **changes: Any) -> Style:
    """The style of a paper's own values for a method: hollow and dashed."""
    return style | {"markerfacecolor": "white", "linestyle": "--", "linewidth": 0.8} | changes

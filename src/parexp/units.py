"""Units of time for people to read."""


def time_unit(seconds: float) -> tuple[float, str]:
    """The factor and name of the unit in which a time is at least 1."""
    for factor, name in ((1.0, "s"), (1e3, "ms"), (1e6, "µs")):
        if seconds * factor >= 1:
            return factor, name
    return 1e9, "ns"


def duration(seconds: float) -> str:
    """A time to three digits, with its unit."""
    factor, name = time_unit(seconds)
    return f"{seconds * factor:#.3g}".rstrip(".").replace("1.00e+03", "1000") + f" {name}"

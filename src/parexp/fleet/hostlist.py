"""Slurm's host lists, such as `node[001-064,070],login1`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import prod

from ClusterShell.RangeSet import RangeSet

from parexp.errors import InputError

MOST_HOSTS = 1_000_000

_RANGE = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
_ITEM = re.compile(rf"(?:[A-Za-z0-9_.-]|\[{_RANGE.pattern}(?:,{_RANGE.pattern})*\])+")
_ITEMS = re.compile(r"(?:\[[^\]]*\]|[^\s,;])+")
_NUMBERED = re.compile(r"(.*?)([0-9]+)")


def short_name(host: str) -> str:
    """The name without its domain, which is how Slurm usually knows a host."""
    return host if re.fullmatch(r"[0-9.]+", host) else host.partition(".")[0]


def slurm_names(hosts: set[str]) -> dict[str, str]:
    """Each host's short name, or its whole name where two would share the short one."""
    uses = Counter(map(short_name, hosts))
    return {host: short_name(host) if uses[short_name(host)] == 1 else host for host in hosts}


def natural_key(text: str) -> list[str | int]:
    """Sorts node2 before node10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", text))]


def _size(ranges: str) -> int:
    """How many numbers `01-03,07` stands for, without listing them."""
    size = 0
    for span in _RANGE.finditer(ranges):
        first, last = int(span[1]), int(span[2] or span[1])
        if last < first:
            raise InputError(f"the range {span[0]} in a host list runs backwards; write it rising")
        size += last - first + 1
    return size


def _expand_item(item: str, room: int) -> list[str]:
    if not _ITEM.fullmatch(item):
        raise InputError(f"{item[:80]!r} is not a host list; write one like node[001-064],login1")
    parts = re.split(r"[][]", item)  # text and ranges in turn
    if prod(map(_size, parts[1::2])) > room:
        raise InputError(f"{item[:80]} makes more than {MOST_HOSTS:,} hosts; check its ranges")
    hosts = [parts[0]]
    for ranges, text in zip(parts[1::2], parts[2::2], strict=True):
        numbers = [
            str(number).zfill(len(first))
            for first, last in _RANGE.findall(ranges)
            for number in range(int(first), int(last or first) + 1)
        ]
        hosts = [host + number + text for host in hosts for number in numbers]
    return hosts


def expand(text: str) -> list[str]:
    """Every host of lists that commas, spaces or lines separate. `#` starts a comment."""
    hosts: list[str] = []
    for item in _ITEMS.findall(re.sub(r"#.*", "", text)):
        hosts += _expand_item(item, MOST_HOSTS - len(hosts))
    return list(dict.fromkeys(hosts))


def compress(hosts: Iterable[str]) -> str:
    """One list that `expand`, and Slurm, read back as these hosts.

    Only the number that ends a name is folded, since Slurm 22.05 takes no text after a bracket.
    """
    families: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for host in sorted(set(hosts), key=natural_key):
        match = _NUMBERED.fullmatch(host)
        families[match[1] if match else host, bool(match)].append(match[2] if match else "")
    return ",".join(
        f"{stem}[{RangeSet.fromlist(numbers)}]" if len(numbers) > 1 else stem + numbers[0]
        for (stem, _), numbers in families.items()
    )

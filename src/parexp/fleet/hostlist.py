"""Slurm's host lists, such as `node[001-064,070],login1`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby, product
from math import prod

from parexp.errors import InputError

MOST_HOSTS = 1_000_000

_NAME = r"[A-Za-z0-9_.-]"
_RANGE = r"[0-9]{1,18}(?:-[0-9]{1,18})?"
_ITEM = re.compile(rf"(?:{_NAME}|\[{_RANGE}(?:,{_RANGE})*\])+")
_ITEMS = re.compile(r"(?:\[[^\]]*\]|[^\s,;])+")
_NUMBERED = re.compile(r"(.*?)([0-9]+)")


def short_name(host: str) -> str:
    """The name without its domain, as Slurm knows it."""
    return host if re.fullmatch(r"[0-9.]+", host) else host.partition(".")[0]


def slurm_names(hosts: set[str]) -> dict[str, str]:
    """Each host's short name, or its whole name where two would share the short one."""
    uses = Counter(map(short_name, hosts))
    return {host: short_name(host) if uses[short_name(host)] == 1 else host for host in hosts}


def natural_key(text: str) -> list[str | int]:
    """Sorts node2 before node10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", text))]


def _spans(brackets: str) -> list[tuple[range, int]]:
    """The numbers of `01-03,07`, each span with its width."""
    spans = []
    for span in brackets.split(","):
        first, _, last = span.partition("-")
        if int(last or first) < int(first):
            raise InputError(f"the range {span} in a host list runs backwards; write it rising")
        spans.append((range(int(first), int(last or first) + 1), len(first)))
    return spans


def _expand_item(item: str, room: int) -> list[str]:
    if not _ITEM.fullmatch(item):
        raise InputError(f"{item[:80]!r} is not a host list; write one like node[001-064],login1")
    parts = re.split(r"[\[\]]", item)
    brackets = [_spans(part) for part in parts[1::2]]
    if prod(sum(len(span) for span, _ in spans) for spans in brackets) > room:
        raise InputError(f"{item[:80]} makes more than {MOST_HOSTS:,} hosts; check its ranges")
    numbers = [[f"{n:0{width}}" for span, width in spans for n in span] for spans in brackets]
    template = "{}".join(parts[::2])
    return [template.format(*choice) for choice in product(*numbers)]


def expand(text: str) -> list[str]:
    """Every host of lists that commas, spaces or lines separate. `#` starts a comment."""
    hosts: list[str] = []
    for item in _ITEMS.findall(re.sub(r"#.*", "", text)):
        hosts += _expand_item(item, MOST_HOSTS - len(hosts))
    return list(dict.fromkeys(hosts))


def _ranges(numbers: list[str]) -> str:
    """Numbers of one width, sorted, as `01-03,07`."""
    runs = groupby(enumerate(numbers), key=lambda pair: int(pair[1]) - pair[0])
    ends = [[number for _, number in run] for _, run in runs]
    return ",".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in ends)


def compress(hosts: Iterable[str]) -> str:
    """One list that `expand`, and Slurm, read back as these hosts."""
    families: dict[str, list[str]] = defaultdict(list)
    for host in sorted(set(hosts), key=natural_key):
        match = _NUMBERED.fullmatch(host)
        if match:
            families[match[1]].append(match[2])
        else:
            families[host].append("")
    items = []
    for stem, members in families.items():
        numbers = sorted(filter(None, members), key=lambda number: (len(number), number))
        items += [stem] if "" in members else []
        if len(numbers) > 1:
            by_width = (_ranges(list(same)) for _, same in groupby(numbers, key=len))
            items.append(f"{stem}[{','.join(by_width)}]")
        else:
            items += [stem + number for number in numbers]
    return ",".join(items)

"""SimGrid's platform files: the simulated cluster's nodes and the costs of its messages."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from parexp.errors import InputError
from parexp.sweep import values
from parexp.text import decode


@dataclass(frozen=True)
class Overheads:
    """The processor time that one message takes from its sender and from its receiver."""

    send: float = 0.1e-6
    receive: float = 0.1e-6
    # The sender must take each line of the buffer back from the core that read it last.
    send_per_byte: float = 0.1e-9

    @property
    def settings(self) -> dict[str, str]:
        """For MPI_Send, MPI_Isend and a receive. Each is "from this size:seconds:per byte"."""
        send = f"0:{self.send:.4g}:{self.send_per_byte:.4g}"
        return {"smpi/os": send, "smpi/ois": send, "smpi/or": f"0:{self.receive:.4g}:0"}


# For a platform whose <config> does not set them.
MESSAGE_SETTINGS = Overheads().settings | {
    # Messages below this size leave at once. SimGrid's own default holds each until it is awaited.
    "smpi/async-small-thresh": "65536"
}


@dataclass(frozen=True)
class Platform:
    """A SimGrid platform file that has one <cluster>."""

    text: str
    hosts: tuple[str, ...]
    cores: int
    speed: str
    settings: frozenset[str]  # the names that its <config> sets


def _resized(text: str, cluster: dict[str, str], nodes: int, cores: int) -> str:
    """The text with these sizes in its cluster, whose attributes are changed too. 0 keeps one."""
    if nodes and cluster.get("topology", "FLAT") != "FLAT":
        raise ValueError(f"its {cluster['topology']} has a fixed size, which is not {nodes} nodes")
    cluster |= {"radical": f"1-{nodes}"} if nodes else {}
    cluster |= {"core": str(cores)} if cores else {}
    tag = " ".join(["<cluster", *(f"{key}={quoteattr(value)}" for key, value in cluster.items())])
    return re.sub(r"<cluster\s[^>]*?(?=/?>)", lambda _: tag, text)  # ElementTree drops the DOCTYPE


def read_platform(path: Path, nodes: int = 0, cores: int = 0) -> Platform:
    """The file's cluster, or one like it with so many nodes, or with so many cores in each."""
    try:
        text = decode(path.read_bytes())
        root = ElementTree.fromstring(text)
        (cluster,) = (node.attrib for node in root.iter("cluster"))
        text = _resized(text, cluster, nodes, cores) if nodes or cores else text
        numbers = values.integers(cluster["radical"].replace("-", ".."), 0, 1 << 20)
        hosts = tuple(f"{cluster['prefix']}{number}{cluster['suffix']}" for number in numbers)
        settings = frozenset(node.attrib["id"] for node in root.iterfind("config/prop"))
        cores, speed = int(cluster.get("core", 1)), cluster["speed"].split()[0]
        return Platform(text, hosts, cores, speed, settings)
    except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
        raise InputError(
            f"cannot use the platform {path}: {error}. It needs exactly one <cluster> with "
            "prefix, suffix, radical and speed, like jobs/platforms/lara.xml"
        ) from None


@dataclass(frozen=True)
class Route:
    """What a message takes one way, from the start of its send to the end of its receive."""

    seconds: float  # without its bytes
    bytes_per_second: float


def platform_text(
    nodes: int,
    cores: int,
    within: Route,
    between: Route,
    remarks: str,
    busy: Overheads | None = None,
) -> str:
    """A platform whose messages take these times, and the sender's time for each byte as well.

    `remarks` must be fit for an XML comment.
    """
    each = min(Overheads.send, within.seconds / 4, between.seconds / 4)
    busy = busy or Overheads(each, each)
    overhead = busy.send + busy.receive
    overheads = "".join(f'    <prop id="{k}" value="{v}"/>\n' for k, v in busy.settings.items())
    return f"""<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
{remarks}

  A message's time is its sender's overhead (smpi/os or ois), the latency and its receiver's
  overhead (smpi/or). Between nodes it crosses two links. The speed is only a unit.
-->
<platform version="4.1">
  <config>
{overheads}  </config>
  <cluster id="cluster" prefix="node" suffix="" radical="1-{nodes}" core="{cores}" speed="1Gf"
           bw="{between.bytes_per_second / 1e9:.4g}GBps" \
lat="{1e6 * (between.seconds - overhead) / 2:.4g}us"
           loopback_bw="{within.bytes_per_second / 1e9:.4g}GBps" \
loopback_lat="{1e6 * (within.seconds - overhead):.4g}us"/>
</platform>
"""

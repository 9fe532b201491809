"""SimGrid's platform files: the simulated cluster's nodes and the costs of its messages."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from parexp.errors import InputError
from parexp.sweep import values
from parexp.text import decode

# The processor time that one message takes from its sender, and again from its receiver.
OVERHEAD_SECONDS = 0.1e-6
OVERHEADS = ("smpi/os", "smpi/ois", "smpi/or")  # MPI_Send, MPI_Isend and a receive

# For a platform whose <config> does not set them. An overhead is "from this size:seconds:per byte".
MESSAGE_SETTINGS = dict.fromkeys(OVERHEADS, f"0:{OVERHEAD_SECONDS:g}:0") | {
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


def read_platform(path: Path) -> Platform:
    try:
        text = decode(path.read_bytes())
        root = ElementTree.fromstring(text)
        (cluster,) = (node.attrib for node in root.iter("cluster"))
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


def platform_text(nodes: int, cores: int, within: Route, between: Route, remarks: str) -> str:
    """A platform whose messages take these times. `remarks` must be fit for an XML comment."""
    overhead = min(OVERHEAD_SECONDS, within.seconds / 4, between.seconds / 4)
    overheads = "".join(
        f'    <prop id="{name}" value="0:{overhead:.4g}:0"/>\n' for name in OVERHEADS
    )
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
lat="{1e6 * (between.seconds / 2 - overhead):.4g}us"
           loopback_bw="{within.bytes_per_second / 1e9:.4g}GBps" \
loopback_lat="{1e6 * (within.seconds - 2 * overhead):.4g}us"/>
</platform>
"""

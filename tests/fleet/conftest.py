"""A made-up clock and machine for the engine, so that no verdict depends on the real ones."""

import os
from pathlib import Path

import pytest
from support import run


@pytest.fixture(scope="session")
def pretend(tmp_path_factory):
    """The environment that pretend.c describes."""
    library = tmp_path_factory.mktemp("pretend") / "pretend.so"
    source = Path(__file__).with_name("pretend.c")
    run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl"])
    return {"LD_PRELOAD": str(library)}


@pytest.fixture
def topology(pretend, tmp_path_factory):
    """`topology(n)` is an environment in which each core has n CPUs. It needs CPUs 0 and 1."""
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("CPUs 0 and 1 are not both usable")

    def environment(threads):
        root = tmp_path_factory.mktemp("machine")
        for cpu in range(os.sysconf("SC_NPROCESSORS_CONF")):
            path = root / f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"
            path.parent.mkdir(parents=True)
            first = cpu - cpu % threads
            path.write_text(f"{first}-{first + threads - 1}\n")
        return pretend | {"PRETEND_ROOT": str(root)}

    return environment

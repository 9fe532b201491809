"""C programs on libparexp.so."""

import pytest
from support import ROOT, mpirun, run

from parexp import paths


def compiled(name, folder):
    source, build = ROOT / "tests" / "library" / f"{name}.c", paths.build_dir()
    libraries = [f"-L{build}", f"-Wl,-rpath,{build}", "-lparexp", "-lgmp", "-lm", "-pthread"]
    run(["mpicc", "-D_GNU_SOURCE", f"-I{ROOT}/src/engine", source, *libraries, "-o", folder / name])
    return folder / name


@pytest.fixture(scope="module")
def callers(tmp_path_factory):
    return compiled("callers", tmp_path_factory.mktemp("callers"))


def test_repeated_calls_do_not_allocate(tmp_path):
    counts = dict(
        map(str.split, run([compiled("count_allocations", tmp_path)]).stdout.splitlines())
    )
    assert int(counts.pop("start")) > 0
    assert counts == dict.fromkeys(["power", "batch", "P-256", "B-163", "prepared"], "0")


@pytest.mark.parametrize(
    "scene", ["after_finalize", "bad_communicators", "floating_point", "primality"]
)
def test_a_caller_gets_an_answer_or_an_error(callers, scene):
    mpirun(2, callers, scene)


@pytest.mark.parametrize("level", range(4))
def test_a_thread_may_call_only_where_mpi_allows_it(callers, level):
    mpirun(2, callers, "thread_levels", level)

"""A repeated call of parexp.h allocates nothing."""

from support import ROOT, run

from parexp import paths


def test_repeated_calls_do_not_allocate(tmp_path):
    source, folder = ROOT / "tests" / "library" / "count_allocations.c", paths.build_dir()
    libraries = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lparexp", "-lgmp"]
    run(["mpicc", f"-I{ROOT}/src/engine", source, *libraries, "-o", tmp_path / "count"])
    counts = dict(map(str.split, run([tmp_path / "count"]).stdout.splitlines()))
    assert int(counts.pop("start")) > 0
    assert counts == dict.fromkeys(["power", "batch", "P-256", "B-163"], "0")

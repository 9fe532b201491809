"""Follows docs/extending.md to the letter, in a copy of the project."""

import csv
import re
import shlex
import shutil

from support import MPI_ENVIRONMENT, ROOT, parexp, run

from parexp import paths


def copy_project(target):
    """With the finished objects and their times, so that only the new files compile."""
    for folder in ("src/engine", "scripts/make", "tests/data"):
        shutil.copytree(ROOT / folder, target / folder)
    shutil.copy2(ROOT / "Makefile", target)
    other_builds = shutil.ignore_patterns("asan", "tsan", "simgrid", "tests", "tidy", "werror")
    shutil.copytree(paths.build_dir(), target / "build", ignore=other_builds)
    if (ROOT / ".deps").exists():
        (target / ".deps").symlink_to(ROOT / ".deps")


def test_one_file_and_one_row_add_a_schedule(tmp_path):
    page = (ROOT / "docs" / "extending.md").read_text()
    source, row, commands = re.findall(r"```\w+\n(.*?)```", page, flags=re.S)
    copy_project(tmp_path)
    folder = tmp_path / "src" / "engine" / "schedule"
    (folder / "halving.c").write_text(source)
    table = folder / "schedules.c"
    table.write_text(re.sub(r".*ROW\(px_balanced\).*\n", lambda m: m[0] + row, table.read_text()))

    make, verify, measure, plot = (shlex.split(line) for line in commands.splitlines())
    run([*make, "-j2"], cwd=tmp_path, timeout=900)
    results = run(verify, cwd=tmp_path, env=MPI_ENVIRONMENT).stdout.split()
    with (ROOT / "tests" / "data" / "modexp-edge.csv").open() as stream:
        assert results == [case["expected"] for case in csv.DictReader(stream)]
    assert "halving" in run(measure, cwd=tmp_path, env=MPI_ENVIRONMENT).stdout
    parexp(*plot[1:], cwd=tmp_path)
    figures = list((tmp_path / "results" / "halving" / "report").rglob("*ranks*.svg"))
    assert any("halving" in figure.read_text() for figure in figures)

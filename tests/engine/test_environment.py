"""The engine under a CPU quota, and under compiler flags that assume NaN away."""

import csv
import json
import re
from pathlib import Path

from support import ROOT, engine, run

from parexp import paths

NOT_FINITE = """
#include <stdlib.h>
#include "io/json.h"
int main(int argc, char **argv) {
    px_json json = {.out = stdout};
    px_json_array(&json, NULL);
    for (int i = 1; i < argc; i++) px_json_number(&json, NULL, strtod(argv[i], NULL));
    px_json_end(&json);
}
"""


def test_a_quota_on_a_parent_control_group_marks_the_timings(namespaces, tmp_path):
    (tmp_path / "groups/job/step").mkdir(parents=True)
    (tmp_path / "groups/job/cpu.max").write_text("50000 100000\n")
    (tmp_path / "cgroup").write_text("0::/job/step\n")
    script = (
        'mount --bind cgroup /proc/$$/cgroup && mount --rbind groups /sys/fs/cgroup && exec "$@"'
    )
    throttled = [*namespaces, "sh", "-c", script, "sh", paths.engine()]
    run([*throttled, "bench", "modexp", "--bits", 64, "--rounds", 1, "--out", "b"], cwd=tmp_path)
    run([*throttled, "nodes", "--seconds", 0.01, "--out", "n"], cwd=tmp_path)
    for name in ("b/samples.csv", "n/cores.csv"):
        rows = csv.DictReader((tmp_path / name).read_text().splitlines())
        assert {row["timing"] for row in rows} == {"oversubscribed"}


def test_the_manifest_names_the_processors_generation_and_what_was_turned_off(tmp_path):
    command = ["bench", "modexp", "--bits", 64, "--rounds", 1, "--out", tmp_path]
    engine(*command, env={"PAREXP_DISABLE": "IFMA", "PAREXP_PORTABLE": "0"})
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    numbers = re.search(r"cpu family\t: (.*)\nmodel\t\t: (.*)", Path("/proc/cpuinfo").read_text())
    expected = numbers and "family {}, model {}".format(*numbers.groups())
    assert (manifest["disable"], manifest["ranks"][0]["cpu_generation"]) == ("ifma", expected)


def test_json_has_no_nan_under_finite_math(tmp_path):
    (tmp_path / "main.c").write_text(NOT_FINITE)
    source = ROOT / "src/engine"
    flags = ["-O1", "-ffinite-math-only", f"-I{source}"]
    run(["cc", *flags, "-c", source / "io/json.c"], cwd=tmp_path)
    others = [
        source / name for name in ("io/text.c", "base/error.c", "base/limbs.c", "base/owner.c")
    ]
    run(["cc", "-D_GNU_SOURCE", f"-I{source}", "main.c", "json.o", *others, "-lgmp"], cwd=tmp_path)
    written = run([tmp_path / "a.out", "nan", "-nan", "inf", "-inf", "1e-3"]).stdout
    assert json.loads(written) == [None, None, None, None, 0.001]


def test_the_makefile_turns_finite_math_off_and_other_builds_are_refused(tmp_path):
    source = ["-Isrc/engine", "-fsyntax-only", "src/engine/base/limbs.c"]
    refused = run(["mpicc", "-ffinite-math-only", *source], cwd=ROOT, status=1)
    assert "-fno-finite-math-only" in refused.stderr
    target = tmp_path / "obj/base/limbs.o"
    flags = [f"BUILD={tmp_path}", "CFLAGS=-ffinite-math-only"]
    run(["make", *flags, target], cwd=ROOT, env={"MAKEFLAGS": ""})
    assert target.exists()

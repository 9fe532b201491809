"""`parexp doctor` on this machine, and its judgement of others."""

import json
import os

from support import parexp

from parexp import doctor


def findings(status, env=None):
    unconfigured = {"SLURM_CONF": os.devnull}  # so that no real cluster is asked
    done = parexp("doctor", "--json", status=status, env=unconfigured | (env or {}))
    shown = json.loads(done.stdout)
    assert all(finding["remedy"] for finding in shown if finding["level"] != "ok")
    return {finding["check"]: finding for finding in shown}


def test_a_sound_installation_passes():
    found = findings(0)
    assert {"build", "launcher", "cores", "clock", "governor", "slurm"} <= found.keys()
    assert found["launcher"]["level"] == "ok"


def test_a_launcher_that_starts_separate_processes_is_a_problem(tmp_path):
    launcher = tmp_path / "mpirun"
    launcher.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo "HYDRA 4.0" && exit\n'
        'shift 4; PMI_SIZE=2 PMI_RANK=0 exec "$@"\n'
    )
    launcher.chmod(0o755)
    found = findings(1, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    assert found["launcher"]["level"] == "problem"


def test_a_missing_engine_is_a_problem(tmp_path):
    assert "not built" in findings(1, env={"PAREXP_BUILD": str(tmp_path)})["build"]["detail"]


def test_versions_and_bindings_are_compared():
    library = "Open MPI v4.1.4, package: Debian"
    levels = {"mpirun (Open MPI) 4.1.6": "ok", "mpirun (Open MPI) 5.0.1": "warning"}
    for launcher, level in (levels | {"HYDRA build details:\n Version: 4.1": "problem"}).items():
        assert doctor.judge_match(launcher, library).level == level
    assert doctor.judge_binding(["0", "1"]).level == "ok"
    assert doctor.judge_binding(["0-1", "0-1"]).level == "warning"


def test_a_slow_clock_and_a_scaling_governor_are_warnings(tmp_path):
    for name, text in {
        "clocksource/clocksource0/current_clocksource": "hpet",
        "cpu/cpu0/cpufreq/scaling_governor": "performance",
        "cpu/cpu1/cpufreq/scaling_governor": "powersave",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text + "\n")
    clock, governor = doctor.check_clock(tmp_path)
    assert (clock.level, governor.level) == ("warning", "warning")
    assert "powersave" in governor.detail


def test_a_stronger_library_that_is_missing_is_a_warning():
    listed = ["gmp", "openssl", "libsecp256k1"]
    assert [finding.level for finding in doctor.judge_libraries(listed, [])] == ["ok"]
    finding = list(doctor.judge_libraries(listed, ["ipp for single powers"]))[-1]
    assert finding.level == "warning" and "ipp for single powers" in finding.detail
    assert "make peers" in finding.remedy

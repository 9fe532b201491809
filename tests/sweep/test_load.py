"""Each launch records how much other work the machine did meanwhile."""

import json

import pytest

from parexp.errors import InputError
from parexp.records.busy import was_busy
from parexp.sweep import load, load_sweep, run_sweep


@pytest.mark.parametrize(
    ("cores", "used", "other_work", "busy"),
    [(2, 2, 0.1, False), (2, 2, 0.5, True), (2, 1, 0.5, False), (2, 1, 1, True), (64, 8, 3, False)],
)
def test_spare_cores_absorb_other_work(tmp_path, cores, used, other_work, busy):
    record = {"cores": cores, "used": used, "other_work": other_work}
    (tmp_path / "load.json").write_text(json.dumps(record))
    assert was_busy(tmp_path) is busy


def test_a_missing_record_is_quiet_and_a_damaged_one_is_named(tmp_path):
    assert not was_busy(tmp_path)
    (tmp_path / "load.json").write_text('{"cores": 2')
    with pytest.raises(InputError, match=r"load\.json is damaged"):
        was_busy(tmp_path)


def test_only_work_on_our_cpus_counts(tmp_path, monkeypatch):
    def at(seconds, ticks):
        lines = [
            f"cpu{n} {ticks} {ticks} 0 {9 * ticks} {ticks} 0 0 {ticks} 0 0" for n in ("", 0, 1)
        ]
        monkeypatch.setattr(load, "read_setting", lambda _: "\n".join(lines))
        monkeypatch.setattr(load.time, "monotonic", lambda: seconds)

    monkeypatch.setattr(load.os, "sched_getaffinity", lambda _: {1})
    at(0, 500)
    meter = load.LoadMeter()
    at(1000, 20500)  # user, nice and steal have 200 s each
    meter.record([tmp_path], 1)
    other_work = json.loads((tmp_path / "load.json").read_text())["other_work"]
    assert other_work == pytest.approx(0.6, abs=0.01)


def test_a_sweep_records_the_load_of_its_launch(tmp_path):
    run_sweep(load_sweep({"workload": "modexp", "bits": 64, "ranks": 1, "rounds": 1}), tmp_path)
    record = json.loads((tmp_path / "modexp/bits-64/attempt-1/load.json").read_text())
    assert record["used"] == 1 <= record["cores"] and record["other_work"] >= 0

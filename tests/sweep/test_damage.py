"""Resuming, status and analysis agree on a sweep whose files were damaged, saved again or cut."""

import json
import os
import random
import re
import shutil
import warnings
from collections import Counter

import pytest
from support import run

import parexp
from parexp.errors import Exit, InputError
from parexp.records import RecordWarning
from parexp.records.columns import SAMPLES
from parexp.records.table import read_table
from parexp.sweep import State, sweep_status

pytestmark = pytest.mark.usefixtures("quick_mpirun")
ROUNDS = 30
TASK = "modexp/bits-256"


def rewrite(name, change):
    """Changes the bytes of one of the sweep's files of that name, or deletes it for None."""

    def damage(out, rng):
        for file in rng.sample(found := sorted(out.rglob(name)), min(1, len(found))):
            changed = change(file.read_bytes(), rng)
            file.unlink() if changed is None else file.write_bytes(changed)

    return damage


def on_rows(change):
    def apply(data, rng):
        header, *rows = data.splitlines(keepends=True) or [b""]
        return header + b"".join(change(rows, rng))

    return rewrite("samples.csv", apply)


def cut(data, rng):
    return data[: rng.randrange(len(data) + 1)]


def unfinished(data, _):
    pattern = rb'(?s)"finished": true,(.*?)"cases".*?"plans"'
    return re.sub(pattern, rb'"finished": false,\1"cases": [], "plans"', data)


def crash(out, rng):
    """Leaves the newest attempt as a power cut does."""
    for attempt in sorted(out.glob("*/*/attempt-*"), key=os.path.getmtime)[-1:]:
        rewrite("samples.csv", lambda data, rng: cut(data, rng) + b"\0" * 50)(attempt, rng)
        rewrite("manifest.json", unfinished)(attempt, rng)
        (attempt / "outcome").unlink(missing_ok=True)


def on_attempt(action):
    def damage(out, rng):
        for attempt in rng.sample(found := sorted(out.glob("*/*/attempt-*")), min(1, len(found))):
            action(attempt)

    return damage


def european(data, _):
    return b"\xef\xbb\xbf" + data.replace(b",", b";").replace(b".", b",").replace(b"\n", b"\r\n")


def rounded(data, _):
    return re.sub(rb"(\d\.\d\d)\d+e(-\d\d)", rb"\1E\2", data)


def utf16(data, _):
    return data.decode("latin-1").replace(",", "\t").encode("utf-16")


DAMAGE = {
    "deleted samples": rewrite("samples.csv", lambda *_: None),
    "cut samples": rewrite("samples.csv", cut),
    "saved with semicolons": rewrite("samples.csv", european),
    "saved as UTF-16": rewrite("samples.csv", utf16),
    "saved with rounded times": rewrite("samples.csv", rounded),
    "sorted": on_rows(lambda rows, _: sorted(rows)),
    "sorted and cut": on_rows(lambda rows, _: sorted(rows)[:-3]),
    "a row deleted": on_rows(lambda rows, rng: rng.sample(rows, max(0, len(rows) - 1))),
    "rows pasted twice": on_rows(lambda rows, _: rows[:7] + rows),
    "cut manifest": rewrite("manifest.json", lambda data, rng: cut(data[:-2], rng)),
    "deleted manifest": rewrite("manifest.json", lambda *_: None),
    "cut outcome": rewrite("outcome", cut),
    "cut counts": rewrite("counts.csv", cut),
    "deleted attempt": on_attempt(shutil.rmtree),
    "copied attempt": on_attempt(lambda a: shutil.copytree(a, f"{a} (copy)", dirs_exist_ok=True)),
    "crash": crash,
}


def rows_per_round(out):
    """What the analysis makes of the sweep, for samples of a known machine, and its warnings."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            samples = parexp.load(out)
        except InputError as error:
            assert "no samples below" in str(error)
            return Counter(), said
    assert not samples.duplicated(["round", "implementation", "schedule"]).any()
    return Counter(samples["round"][samples["machine"] != "unknown machine"]), said


def start(work, **keys):
    """Runs a sweep, and returns how many rows each of its rounds has."""
    work.write_sweep(ranks=1, schedule="serial", **keys)
    assert work.run() == Exit.DONE
    return Counter(int(row["round"]) for row in work.rows())


def samples_files(work):
    """Those that hold more than a part of the header."""
    return {file for file in work.out.rglob("samples.csv") if b"\n" in file.read_bytes()}


def assert_agreed(work, whole):
    """The status says done exactly if the analysis has every round. No round is half there."""
    found, said = rows_per_round(work.out)
    (task,) = sweep_status(work.out)
    assert found.items() <= whole.items()
    assert (task.state is State.DONE) == (found == whole), task
    assert said or found == whole
    return found, task, [str(warning.message) for warning in said]


def assert_made_whole(work, whole):
    assert work.run() == Exit.DONE
    assert assert_agreed(work, whole)[0] == whole
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tables = [read_table(file, SAMPLES) for file in samples_files(work)]
    assert Counter(n for table in tables for n in table["round"]) == whole


@pytest.mark.parametrize("seed", range(12 if os.environ.get("PAREXP_TEST_FULL") else 1))
def test_whatever_happens_to_the_files_each_round_ends_up_there_once(seed, work, monkeypatch):
    rng = random.Random(seed)
    whole = start(work, rounds=ROUNDS)
    kinds = rng.sample(list(DAMAGE), len(DAMAGE))
    while kinds:
        for kind in [kinds.pop() for _ in range(min(len(kinds), rng.randint(1, 3)))]:
            DAMAGE[kind](work.out, rng)
        kept, _, _ = assert_agreed(work, whole)
        before = set(work.out.rglob("samples.csv"))
        if rng.random() < 0.3:
            with monkeypatch.context() as patch:
                patch.setenv("BEFORE", f"timeout -s KILL {rng.uniform(0.005, 0.05):.3f}")
                work.run()
            assert_agreed(work, whole)
        assert_made_whole(work, whole)
        for file in samples_files(work) - before:
            assert not kept.keys() & {*read_table(file, SAMPLES)["round"]}, "measured again"


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("deleted samples", "samples.csv"),
        ("saved with rounded times", "samples.csv"),
        ("cut manifest", "manifest.json"),
    ],
)
@pytest.mark.parametrize("budget", [{"rounds": 4}, {"seconds": 1e-6}], ids=["rounds", "seconds"])
def test_damage_is_named_and_made_good(kind, file, budget, work):
    whole = start(work, **budget)
    DAMAGE[kind](work.out, random.Random(1))
    damaged = {path.read_bytes() for path in work.out.rglob(file)}
    _, task, said = assert_agreed(work, whole)
    assert task.state is State.STOPPED and f"attempt-1/{file}" in task.reason
    assert any(f"attempt-1/{file}" in message for message in said)
    assert_made_whole(work, whole)
    assert assert_agreed(work, whole)[2] == []
    assert {path.read_bytes() for path in work.out.rglob(f"{file}.damaged")} == damaged


def test_a_cut_manifest_of_an_old_attempt_does_not_hide_the_others(work):
    whole = start(work, rounds=6)
    on_rows(lambda rows, _: rows[: 2 * whole[0]])(work.out, random.Random(1))
    assert work.run() == Exit.DONE
    (work.out / TASK / "attempt-1/manifest.json").write_text('{"format_version": 1, "ver')
    found, task, _ = assert_agreed(work, whole)
    assert sorted(found) == [2, 3, 4, 5] and "attempt-1/manifest.json" in task.reason


def test_the_last_attempt_alone_is_not_the_whole_task(work):
    whole = start(work, rounds=4)
    on_rows(lambda rows, _: rows[: whole[0]])(work.out, random.Random(1))
    assert work.run() == Exit.DONE
    shutil.rmtree(work.out / TASK / "attempt-1")
    assert "no attempt's samples.csv has round 0" in assert_agreed(work, whole)[1].reason
    shutil.rmtree(work.out / TASK)
    assert TASK in assert_agreed(work, whole)[2][0]


def test_an_absurd_count_in_a_manifest_costs_no_time(work):
    start(work, rounds=2)
    absurd = rewrite(
        "manifest.json", lambda data, _: data.replace(b'ds": 2', b'ds": 2000000000000')
    )
    absurd(work.out, random.Random(1))
    assert "rounds 2-1999999999999 lost" in sweep_status(work.out)[0].reason


def test_the_status_of_untouched_tasks_needs_no_samples_parsed(work, monkeypatch):
    start(work, rounds=2)
    monkeypatch.delattr("parexp.sweep.remainder.account_for")
    assert sweep_status(work.out)[0].state is State.DONE


def test_rounds_that_an_earlier_version_doubled_count_once(work):
    whole = start(work, rounds=4)
    shutil.copytree(work.out / TASK / "attempt-1", work.out / TASK / "attempt-2")
    with pytest.warns(RecordWarning, match=r"attempt-2/samples.csv: rounds 0-3 left out"):
        assert Counter(parexp.load(work.out)["round"]) == whole


@pytest.mark.parametrize("text", ["", '{"format_version": 1}', None])
def test_a_sweep_without_its_definition_is_refused_by_name(text, work):
    start(work, rounds=1)
    definition = work.out / "sweep.json"
    definition.unlink() if text is None else definition.write_text(text)
    for command in (work.run, lambda: sweep_status(work.out)):
        with pytest.raises(InputError, match=r"sweep\.json is (damaged|missing)"):
            command()


def test_records_of_a_later_version_are_never_taken_for_damage(work):
    start(work, rounds=1)
    (work.out / TASK / "attempt-1/manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade parexp"):
        work.run()


@pytest.mark.parametrize("budget", [{"rounds": 6}, {"seconds": 1e-6}], ids=["rounds", "seconds"])
def test_a_script_that_runs_again_repeats_nothing(budget, work):
    whole = start(work, **budget)
    if "rounds" in budget:
        on_rows(lambda rows, _: rows[whole[0] : 4 * whole[0]])(work.out, random.Random(1))
        assert work.run() == Exit.DONE  # two gaps, one launch each
        shutil.rmtree(work.out / TASK / "attempt-3")
    run(["bash", work.out / "_jobs/local.sh", 0])
    assert Counter(int(row["round"]) for row in work.rows()) == whole

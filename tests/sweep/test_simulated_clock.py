"""What the simulated clock charges. The tests write their own costs, so none rests on the host."""

import json
import os
import re
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, run

from parexp import paths
from parexp.sweep.launchers.simgrid import build_simulated_engine, simulator_settings
from parexp.sweep.platforms import Overheads, Route, platform_text, read_platform

pytestmark = pytest.mark.usefixtures("simulator")

LARA = (paths.jobs_dir() / "platforms/lara.xml").read_text()
PAPERS = "modexp --bits 1024 --recoding binary --kernel plain"
SQUARING, PRODUCT = 0.5e-6, 0.6e-6


class Simulator:
    def __init__(self, folder):
        self.folder = folder
        self.costs = folder / "costs"

    def launch(self, flags, hosts=("node1", "node1"), platform=LARA, status=0):
        """Returns the records' folder, or the errors of a launch that is to fail."""
        (self.folder / "platform.xml").write_text(platform)
        (self.folder / "hosts").write_text("".join(f"{host}\n" for host in hosts))
        own = read_platform(self.folder / "platform.xml").settings
        out = Path(tempfile.mkdtemp(dir=self.folder))
        smpirun = f"smpirun -quiet -np {len(hosts)} -platform platform.xml -hostfile hosts"
        command = [*smpirun.split(), *simulator_settings("1Gf", own), self.engine, "bench"]
        done = run(
            [*command, *flags.split(), "--out", out.name],
            cwd=self.folder,
            env={"PAREXP_COSTS": str(self.costs), "PAREXP_PEERS": ""},
            status=status,
        )
        return done.stderr if status else out

    def set_costs(self, cost_of):
        """Makes each saved cost `cost_of(operation, cost)`."""
        for path in self.costs.iterdir():
            table = pd.read_csv(path, sep="\t")
            table["seconds_per_unit"] = list(map(cost_of, table.operation, table.seconds_per_unit))
            table.assign(from_rounds=1).to_csv(path, sep="\t", index=False)


@pytest.fixture(scope="module")
def built():
    return build_simulated_engine()


@pytest.fixture
def simulate(tmp_path, simulator, request):
    simulate = Simulator(tmp_path)
    simulate.engine = request.getfixturevalue("built")
    return simulate


def seconds(out):
    samples = pd.read_csv(out / "samples.csv")
    return samples.pivot_table("seconds", "round", ["implementation", "schedule", "ranks"])


def papers_costs(operation, _):
    """The solver measures paces by mpn_sqr, and would run it for long if it were nearly free."""
    return {"dbl": SQUARING, "add": PRODUCT, "mpn_sqr": 1e-8}.get(operation.split(": ")[-1], 1e-12)


def test_each_operation_is_charged_its_cost_and_balanced_parts_win(simulate):
    flags = f"{PAPERS} --density 1/2 --schedule uniform-gather,uniform,balanced --ranks 8"
    simulate.launch(f"{flags} --rounds 1", ["node1"] * 8)
    simulate.set_costs(papers_costs)
    out = simulate.launch(f"{flags} --rounds 12 --trace", ["node1"] * 8)
    times = seconds(out)["parexp"]

    # The engine's own logic adds a little to the binary method's 1023 squarings and 511 products.
    share = times["serial", 1] / (1023 * SQUARING + 511 * PRODUCT)
    assert share.between(1.002, 1.05).all()
    # Also in the rounds after a short top part had only zeros, and its rank nothing to compute.
    assert (times["balanced", 8] < times["uniform", 8]).all()

    # Each combining product is a burst of its own, and shorter than SimGrid's usual threshold.
    trace = pd.read_csv(out / "trace.csv").query("schedule == 'uniform-gather' and rank == 0")
    combining = trace.iloc[(trace.activity == "wait").argmax() :].query("activity == 'compute'")
    assert len(combining) == 7
    assert (combining.end - combining.start).iloc[:-1].between(PRODUCT, PRODUCT + 1e-7).all()


def test_laras_partition_as_a_split_takes_the_time_of_the_built_in_one(simulate):
    examples = ROOT / "docs/examples"
    build = ["cc", "-shared", "-fPIC", "-I", ROOT / "src/engine", examples / "split.c", "-lm"]
    run([*build, "-o", simulate.folder / "split.so"])
    flags = f"{PAPERS} --schedule balanced --ranks 1,2,5,10 --libraries none"
    flags += f" --contender split.so,{examples / 'split.py'}"
    hosts = ["node1"] * 4 + ["node2"] * 6
    simulate.launch(f"{flags} --rounds 1", hosts)
    simulate.set_costs(papers_costs)
    times = seconds(simulate.launch(f"{flags} --rounds 4", hosts))
    for name in ("split", "split.py"):
        pd.testing.assert_frame_equal(
            times[name]["split"], times["parexp"]["balanced"], rtol=0.03, atol=0
        )
    pd.testing.assert_frame_equal(times["split"], times["split.py"], rtol=0.001, atol=0)


WORK = [
    "kp --curve secp256k1 --terms 48",
    "modexp --bits 512 --fixed-base --table-memory 1 --exponent-bits 64 --batch 8",
    "modexp --bits 512 --batch 16 --moduli distinct",
    "modexp --bits 512 --primes 2",
    "modmul --bits 512",
    "kp --curve K-163",
]


@pytest.mark.parametrize("work", WORK if os.environ.get("PAREXP_TEST_FULL") else WORK[:2])
def test_launches_repeat_and_every_kind_of_work_follows_its_costs(simulate, work):
    flags = f"{work} --ranks 1,2 --rounds 3"
    first, second = (seconds(simulate.launch(flags)) for _ in range(2))
    pd.testing.assert_frame_equal(first, second, rtol=0.002, atol=0)

    simulate.set_costs(lambda _, cost: 10 * cost)
    alone = first.xs(1, axis=1, level="ranks").T.groupby("implementation").min()
    slower = seconds(simulate.launch(flags)).xs(1, axis=1, level="ranks")
    assert (
        (slower.T.groupby("implementation").min() / alone).stack().between(4, 20).all()
    )  # the plan may change


def test_a_larger_batch_keeps_to_the_host_speed_of_the_first(simulate):
    flags = f"{PAPERS} --ranks 1 --rounds 1"
    simulate.launch(flags)
    simulate.set_costs(lambda _, cost: 100 * cost)
    one, two = (seconds(simulate.launch(f"{flags} --batch {batch}")) for batch in (1, 2))
    assert 0.5 < two["parexp", "chain", 1][0] / one["parexp", "chain", 1][0] < 2


def test_a_message_takes_the_platforms_time(simulate):
    for other, latency, bandwidth in (("node1", 0.4e-6, 5e9), ("node2", 2e-6, 1.5e9)):
        out = simulate.launch("modmul --bits 128 --kernel plain --rounds 1", ["node1", other])
        manifest = json.loads((out / "manifest.json").read_text())
        transfer = 400 * (1 / bandwidth + Overheads.send_per_byte)  # with its envelope
        assert latency < manifest["message_seconds"] < latency + transfer + 2e-8


def test_sending_and_receiving_take_processor_time(simulate):
    overhead, route = 50e-6, Route(0.4e-6, 5e9)
    platform = re.sub(
        r'value="0:.*"', f'value="0:{overhead}:0"', platform_text(1, 4, route, route, "")
    )
    flags = "modexp --bits 256 --kernel plain --schedule uniform-gather --ranks 4"
    out = simulate.launch(f"{flags} --rounds 1 --trace", ["node1"] * 4, platform)
    trace = pd.read_csv(out / "trace.csv").query("ranks == 4 and rank == 0")
    lengths = (trace.end - trace.start).groupby(trace.activity).agg(list)
    assert lengths["message"] == pytest.approx([overhead] * 2, rel=0.01)
    # The last two results have long arrived when rank 0 comes to them.
    assert lengths["wait"][1:] == pytest.approx([overhead] * 2, rel=0.01)


def test_each_byte_of_a_stream_keeps_its_sender_busy(simulate):
    def pipeline(per_byte):
        route, busy = Route(0.4e-6, 5e9), Overheads(send_per_byte=per_byte)
        flags = "modexp --bits 1024 --kernel plain --recoding binary --density 1/2 --rounds 1"
        platform = platform_text(1, 2, route, route, "", busy)
        out = simulate.launch(f"{flags} --schedule pipeline --ranks 2", ["node1"] * 2, platform)
        return seconds(out)["parexp", "pipeline", 2][0]

    # Some 500 elements of 128 bytes, each with a label of 32.
    assert pipeline(1e-6) - pipeline(0) == pytest.approx(500 * 160 * 1e-6, rel=0.1)


def test_the_pipeline_cannot_pass_the_chain_whatever_short_runs_seemed_to_cost(simulate):
    flags = f"{PAPERS} --density 1/2 --schedule pipeline --ranks 4"
    simulate.launch(flags, ["node1"] * 4)
    for path in simulate.costs.iterdir():
        short_runs = r"(?m)^\S+(\t(1|2|4|8|16)\t.*: dbl)$"
        text, changed = re.subn(short_runs, r"1e-9\1", path.read_text())
        assert changed
        path.write_text(text)
    times = seconds(simulate.launch(flags, ["node1"] * 4))
    assert min(times["parexp", "pipeline", 4]) > max(times["parexp", "chain", 1])


def test_a_damaged_file_of_costs_is_mended_and_an_unusable_folder_is_named(simulate):
    flags = "modmul --bits 128 --kernel plain --rounds 2"
    simulate.launch(flags)
    for path in simulate.costs.iterdir():
        path.write_text("nan\t1\t1\tmemcpy\n-1\t1\t1\tmemset\n\n" + path.read_text()[:200])
    first, second = (seconds(simulate.launch(flags)) for _ in range(2))
    pd.testing.assert_frame_equal(first, second, rtol=0.002, atol=0)

    simulate.costs = simulate.folder / "hosts"
    assert "Set PAREXP_COSTS to a folder" in simulate.launch(flags, status=2)


# What counted code may call without a wrapper: lookups and frees, what is in no sample, and GMP's
# calls that take at most one pass over a number.
UNWRAPPED = re.compile(
    r"""px_(kernel_\w+ | lane_\w+_words | lanes_width | (prime|binary)_adder_create)
    | __gmpz_scan0 | __gmpn_gcd_1
    | __gmpz_(probab_prime_p | nextprime | jacobi | root | sqrt | pow_ui | powm_ui | set_str
        | [cf]div_q | import | si_kronecker | mul_si
        | inits? | init2 | init_set(_ui)? | clears? | swap | roinit_n | limbs_\w+ | sizeinbase
        | set_ui | cmp(abs|_ui)? | \w+bit | scan1 | get_d_2exp | \w+_(ui|2exp))
    | __gmpn_((add|sub)(_n|mul_1) | com | xor_n | rshift | copyi | popcount | perfect_square_p)
    | __gmp_(version|fprintf)""",
    re.VERBOSE,
)


def test_no_arithmetic_is_called_without_being_charged(simulate):
    objects = simulate.engine.parent / "simgrid/obj"
    calls, defines = {}, {}
    for line in run(["nm", "-A", *objects.rglob("*.o")]).stdout.splitlines():
        path, (*_, kind, name) = Path(line.split(":")[0]).relative_to(objects), line.split()
        if kind in "UT":
            (calls if kind == "U" else defines).setdefault(path, set()).add(name)
    counted = {path for path in calls if "__sanitizer_cov_trace_pc" in calls[path]}
    arithmetic = {
        name
        for path in defines.keys() - counted
        if path.parts[0] == "arith"
        for name in defines[path]
    }
    defined = set().union(*defines.values())
    called = set().union(*(calls[path] for path in counted))
    costly = {name for name in called if name in arithmetic or name.startswith("__gmp")}
    assert {"px_lanes_run", "__gmpz_mod"} <= costly
    free = {n for n in costly if f"__wrap_{n}" not in defined and not UNWRAPPED.fullmatch(n)}
    assert not free, "give these a wrapper in src/engine/bench/simulate"

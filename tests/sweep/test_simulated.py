"""The simulated cluster. Its times are simulated, so the curves' shape can be tested."""

import pytest
from support import run

import parexp
from parexp.errors import InputError
from parexp.sweep import describe_sweep, load_sweep

SIMGRID = ("--launcher", "simgrid")


def test_the_curves_have_the_shape_of_laras_model(simulator, work):
    ranks = [2, 4, 8, 64]
    schedules = ["uniform-gather", "uniform", "balanced"]
    work.write_sweep(bits=1024, density="1/2", schedule=schedules, ranks=ranks, rounds=31)
    run(work.command(*SIMGRID))
    samples = parexp.load(work.out)
    assert set(samples["timing"]) == {"simulated"}
    assert len({rank["host"] for rank in work.manifests()[0]["ranks"]}) == 8

    # Computation is really timed, and a sample lasts as long as its most disturbed rank. So the
    # fast end of the samples is used, and effects of a few percent get an allowance for noise.
    ours = samples[samples["implementation"] == "parexp"]
    seconds = ours.groupby(["schedule", "ranks"], observed=True)["seconds"].quantile(0.1)
    speedup = seconds["serial", 1] / seconds
    noise = 1.06
    assert 1.4 / noise <= speedup["balanced", 8] <= 1.7 * noise
    assert speedup["balanced", 8] * noise >= speedup["balanced", 64]
    assert speedup["balanced", 8] * noise > speedup["uniform", 8]
    assert speedup["balanced"][[2, 4]].sum() > speedup["uniform"][[2, 4]].sum()
    # Only if the combining products are charged does the paper's uniform curve fall again.
    assert speedup["uniform-gather", 64] * noise < speedup["uniform-gather", 8]


def test_a_simulated_sweep_stops_and_resumes(simulator, work):
    work.write_sweep(ranks=4, nodes=2, rounds=10**7)
    for _ in range(2):
        process = work.start(work.command(*SIMGRID))
        work.await_rows(more_than=len(work.rows()))
        process.terminate()
        assert process.wait(60) == 5
    assert [rank["host"] for rank in work.manifests()[0]["ranks"]] == ["node1"] * 2 + ["node2"] * 2
    work.assert_each_round_once(1 + int(work.rows()[-1]["round"]))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"threads": [1, 2]}, "threads cannot be simulated"),
        ({"ranks": 65}, "do not fit the simulated 8 nodes of 8 cores"),
        ({"ranks": 9, "nodes": 1}, "do not fit"),
    ],
)
def test_what_cannot_be_simulated_is_refused(keys, message, tmp_path):
    with pytest.raises(InputError, match=message):
        describe_sweep(load_sweep({"workload": "modexp"} | keys), tmp_path, "simgrid")

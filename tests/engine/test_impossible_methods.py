"""Each method that cannot exist is refused with its cause, and every plan can be read."""

import re

import pandas as pd
import pytest
from support import available, available_lanes, engine

POWER = "modexp --base 4 --exponent 13 --modulus 497"
MULTIPLE = "kp --curve P-256 --scalar 5"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{POWER} --arity 2", "--arity needs --kernel multipartite"),
        (f"{POWER} --cuts 2 --schedule uniform", "both say how to split"),
        (f"{POWER} --cuts 0,2", "cut"),
        (f"{POWER} --factors {','.join(['7'] * 4097)}", "4096"),
        (f"{MULTIPLE} --recoding wnaf --window 1", "needs a --window of at least 2"),
        (f"kp --curve random:64 --scalar {'9' * 30000} --recoding dbns", "scalars of at most"),
        ("modmul --a 2 --b 3 --modulus 7 --schedule balanced", "cannot split one multiplication"),
        ("modmul --a 2 --b 3 --modulus 7 --recoding binary", "modmul has no exponent"),
        ("plan --bits 512 --fixed-base --recoding binary", "a table has its own digits"),
        *[
            case
            for lanes in available_lanes()[:1]
            for case in [
                (f"plan --bits 512 --kernel {lanes}", "has no plan and no counts"),
                (f"{POWER} --kernel {lanes} --recoding binary", "computes whole requests"),
                (f"modmul --a 2 --b 3 --modulus 7 --kernel {lanes}", "takes only powers"),
                (f"plan --bits 512 --terms 9 --kernel {lanes} --recoding straus", "batched-straus"),
            ]
        ],
    ],
    ids=lambda text: text[:60],
)
def test_a_method_that_cannot_exist_is_refused(command, cause):
    assert re.search(cause, engine(*command.split(), status=2).stderr)


@pytest.mark.parametrize(
    ("flags", "heading"),
    [
        ("--bits 512 --primes 2", "by CRT over 2 primes of 256 bits"),
        ("--curve P-256 --terms 100", "an MSM of 100 terms on secp256r1"),
        ("--curve P-256 --fixed-base", "kP with a fixed point on secp256r1"),
    ],
)
def test_each_operation_prints_its_plan_with_the_message_time_that_was_given(flags, heading):
    plan = engine("plan", *flags.split(), "--ranks", 4, "--message-seconds", 3e-6).stdout
    assert heading in plan.splitlines()[0]
    assert re.search(r"^ +message +3(\.0+)? [uµ]s", plan, re.M)


@pytest.mark.skipif("montgomery-adx" not in available("kernels"), reason="needs ADX")
@pytest.mark.parametrize(
    "command",
    [
        POWER,
        f"{POWER} --product",
        f"{POWER} --factors 7,71",
        "modmul --a 2 --b 3 --modulus 7",
        "plan --bits 512",
        "plan --bits 512 --terms 9",
        "plan --bits 512 --fixed-base",
        "count modexp --bits 512",
    ],
)
def test_a_kernel_that_is_turned_off_is_refused(command):
    words = [*command.split(), "--kernel", "montgomery-adx"]
    assert "processor lacks" in engine(*words, env={"PAREXP_DISABLE": "adx"}, status=2).stderr


def test_a_queue_can_be_traced(tmp_path):
    flags = ["--bits", 256, "--batch", 40, "--schedule", "per-request", "--ranks", 2, "--trace"]
    engine("bench", "modexp", *flags, "--rounds", 2, "--out", tmp_path, ranks=2)
    trace = pd.read_csv(tmp_path / "trace.csv").query("ranks == 2")
    assert set(trace.query("activity == 'compute'")["rank"]) == {0, 1}
    assert (trace.end >= trace.start).all()

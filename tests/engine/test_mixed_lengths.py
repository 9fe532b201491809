"""Requests with lengths on both sides of a limb count form two batches, which share a queue."""

import pytest
from support import engine

TOY = "name = toy\np = 97\na = 2\nb = 3\ngx = 3\ngy = 6\n"

# `auto` takes the queue only if each rank has a core. The named schedule always does.
pytestmark = pytest.mark.parametrize("schedule", ["auto", "per-request"])


def answers(command, schedule, *flags):
    return engine(command, "--decimal", "--schedule", schedule, *flags, ranks=2).stdout.split()


def test_powers(schedule, tmp_path):
    for bits in (64, 128, 256, 512, 1024):
        exponents = [2**bits - 1, 2**bits]
        file = tmp_path / "powers.csv"
        file.write_text("base,exponent,modulus\n" + "".join(f"3,{e},1000003\n" for e in exponents))
        expected = [str(pow(3, e, 1000003)) for e in exponents]
        assert answers("modexp", schedule, "--input", file) == expected


def test_scalar_multiplications(schedule, tmp_path):
    (tmp_path / "toy.txt").write_text(TOY)
    (tmp_path / "kp.csv").write_text(f"scalar,x,y\n{2**128 - 2},80,10\n{2**128 + 1},3,6\n")
    flags = ["--curve-file", tmp_path / "toy.txt", "--input", tmp_path / "kp.csv"]
    assert answers("kp", schedule, *flags) == ["80,87", "80,10"]


def test_the_halves_of_a_power_by_crt(schedule):
    p, q, e = 23058430092136939559, 35740566642812256257, 64563604257983430633
    flags = ["--base", 3, "--exponent", e, "--modulus", p * q, "--factors", f"{p},{q}"]
    assert answers("modexp", schedule, *flags) == [str(pow(3, e, p * q))]

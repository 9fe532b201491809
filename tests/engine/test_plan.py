"""`parexp-mpi plan`, against Lara et al. (2012) and the closed forms."""

import json
import math
import re

import pytest
from support import engine

EIGHT = [
    652.42623896,
    889.294363933,
    975.291071726,
    1006.5128064,
    1017.84808587,
    1021.96344211,
    1023.45755234,
    1024.0,
]
NINE = [
    652.300785978,
    889.123364326,
    975.103536083,
    1006.31926723,
    1017.65236707,
    1021.76693199,
    1023.26075492,
    1023.80309827,
    1024.0,
]


def plan(*flags, **options):
    return json.loads(engine("plan", "--json", *flags, **options).stdout)


def lara(*flags, bits=1024):
    return plan("--bits", bits, "--phi", 1.14, *flags)


def test_the_papers_eight_points():
    result = lara()
    assert result["paper_ranks"] == result["ranks"] == 8
    assert result["points"] == pytest.approx(EIGHT, abs=1e-8)
    assert result["cuts"] == [round(point) for point in EIGHT]
    assert 1.55 < result["predicted_speedup"] < 1.57


def test_the_papers_nine_points_leave_an_empty_part():
    result = lara("--ranks", 9)
    assert (result["paper_ranks"], result["ranks"]) == (8, 9)
    assert result["points"] == pytest.approx(NINE, abs=1e-8)
    assert result["cuts"] == [652, 889, 975, 1006, 1018, 1022, 1023, 1024]


def test_the_uniform_optimum():
    assert lara("--schedule", "uniform")["paper_ranks"] == 23
    printed = lara("--schedule", "uniform-gather")
    assert 20 <= printed["best_ranks"] <= 26  # whole bits make the flat optimum uneven
    assert printed["predicted_speedup"] == pytest.approx(1.496, abs=0.002)


@pytest.mark.parametrize(("bits", "ranks"), [(943, 7), (944, 8), (2600, 8), (2601, 9), (1, 1)])
def test_where_the_papers_count_changes(bits, ranks):
    assert lara("--exponent-bits", bits)["paper_ranks"] == ranks


@pytest.mark.parametrize(("recoding", "density"), [("binary", 1 / 2), ("naf", 1 / 3)])
@pytest.mark.parametrize("phi", [0.7, 2, 40])
def test_points_follow_the_digit_density(recoding, density, phi):
    result = plan("--curve", "P-256", "--phi", phi, "--recoding", recoding, "--ranks", 5)
    ratio = density * phi / (1 + density * phi)
    expected = [256 * (1 - ratio**i) / (1 - ratio**5) for i in range(1, 6)]
    assert result["points"] == pytest.approx(expected, abs=1e-6)


def test_windows_move_the_cut_up():
    binary = lara("--ranks", 2)["cuts"][0]
    assert binary < lara("--ranks", 2, "--recoding", "window")["cuts"][0] < 1024


def test_dear_messages_lower_the_best_count():
    assert lara("--message-seconds", 1)["best_ranks"] == 1
    assert lara("--message-seconds", 0)["best_ranks"] > 4


@pytest.mark.parametrize("flags", [[], ["--exponent-bits", 2048], ["--message-seconds", 1]])
def test_the_text_lists_as_many_parts_as_each_optimal_count_has_ranks(flags):
    text = engine("plan", "--bits", 1024, "--phi", 1.14, *flags).stdout
    counts = dict(re.findall(r"(paper|best) ranks +(\d+)", text))
    plans = re.findall(r"The (paper|best).* on (\d+) ranks?\n.*\n +cuts +(.*)", text)
    assert plans[-1][0] == "best" and len(plans) == len({*counts.values()})
    assert all(counts[which] == ranks == str(len(cuts.split())) for which, ranks, cuts in plans)


def test_more_ranks_than_bits():
    result = lara("--schedule", "uniform", "--ranks", 64, "--exponent-bits", 5)
    assert result["cuts"] == [1, 2, 3, 4, 5]
    assert len(result["points"]) == 64


def test_two_ranks_measure_phi_and_the_message():
    result = plan("--bits", 512, ranks=2)
    assert result["phi_measured"]
    assert result["message_measured"]
    assert 0 < result["phi"] < math.inf
    assert 0 < result["message_seconds"] < math.inf

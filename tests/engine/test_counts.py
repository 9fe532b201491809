"""`parexp-mpi count`, against the papers' operation counts."""

import io

import pandas as pd
import pytest
from support import engine

# Arruda et al. (2014), Table III at 192 and 521 bits: products, squarings and inversions.
TABLE_III = {
    ("projective", "secp192r1"): (2483, 1146, None),
    ("projective", "secp521r1"): (6760, 3120, None),
    ("chudnovsky", "secp192r1"): (2006, 1433, None),
    ("chudnovsky", "secp521r1"): (5460, 3900, None),
    ("jacobian", "secp192r1"): (1910, 1528, None),
    ("jacobian", "secp521r1"): (5200, 4160, None),
    ("modified-jacobian", "secp192r1"): (2006, 1337, None),
    ("modified-jacobian", "secp521r1"): (5460, 3640, None),
    ("affine", "secp192r1"): (573, 478, 287),
    ("affine", "secp521r1"): (1560, 1300, 780),
}


def count(*arguments):
    text = engine("count", *arguments).stdout
    return pd.read_csv(io.StringIO(text), dtype={"rank": str})


def critical(*arguments):
    return count(*arguments).query("rank == 'critical'")


def test_mean_field_operations_match_arruda():
    coords = ",".join(sorted({system for system, _ in TABLE_III}))
    rows = critical(
        "kp", "--curve", "secp192r1,secp521r1", "--coords", coords, "--formulas", "generic",
        "--recoding", "binary", "--schedule", "serial", "--ranks", 1, "--rounds", 48,
    ).set_index(["coords", "case"])  # fmt: skip
    for key, (products, squarings, inversions) in TABLE_III.items():
        assert rows.loc[key].products == pytest.approx(products, rel=0.02)
        assert rows.loc[key].squarings == pytest.approx(squarings, rel=0.02)
        assert rows.loc[key].inversions == pytest.approx(inversions or 1, rel=0.02)


def test_an_exponentiation_counts_exactly():
    rows = count(
        "modexp", "--bits", 128, "--density", 1, "--recoding", "binary", "--schedule", "uniform",
        "--ranks", 4, "--phi", 0.5,
    )  # fmt: skip
    assert list(rows["rank"]) == ["0", "1", "2", "3", "critical"]
    assert list(rows.doublings) == list(rows.squarings) == [127, 95, 63, 31, 127]
    assert list(rows.additions) == list(rows.products) == [32, 32, 32, 31, 32]


def test_batches_cost_what_al_somani_says_once_corrected():
    rows = critical(
        "kp", "--curve", "secp256r1", "--recoding", "binary", "--phi", 2, "--ranks", 8,
        "--schedule", "concurrent,per-request", "--batch", "2,8",
    ).set_index(["schedule", "batch"])  # fmt: skip
    # The model charges mean parts; a real path waits for the heaviest of eight.
    assert rows.cost["concurrent", 8] == pytest.approx(848, rel=0.06)
    assert rows.cost["concurrent", 2] == pytest.approx(380, rel=0.06)
    assert rows.cost["per-request", 8] == pytest.approx(512, rel=0.06)


def test_any_number_of_ranks():
    rows = count("modexp", "--bits", 1024, "--schedule", "uniform", "--ranks", 300, "--rounds", 1)
    assert len(rows) == 301
    assert rows.doublings.max() <= 1024


def test_counts_and_plans_keep_jacobian_coordinates_on_every_processor():
    assert set(count("kp", "--curve", "P-384", "--ranks", 1, "--rounds", 1).coords) == {"jacobian"}
    assert "jacobian" in engine("plan", "--curve", "P-384", "--recoding", "wnaf").stdout

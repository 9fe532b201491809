"""The sentences that end `make run`, on made-up records whose true values are known."""

import pytest
from synthetic import library, method, usual, write_launch

from parexp.records import RecordWarning
from parexp.report.findings import findings
from parexp.stats import summarize

TERMS = {"terms": 100}


def plan(ranks, cuts):
    return method(0, schedule="balanced", ranks=ranks) | {
        "phi": 1.14,
        "paper_ranks": 8,
        "cuts": cuts,
    }


@pytest.fixture
def found(tmp_path):
    def sentences(*launches, rounds=8, noise=0, **keys):
        for index, contenders in enumerate(launches):
            write_launch(tmp_path / str(index), contenders, rounds=rounds, noise=noise, **keys)
        return findings(summarize(tmp_path))

    return sentences


def test_the_findings_give_the_known_values(found):
    split = [method(s, schedule="terms", ranks=n, **TERMS) for n, s in ((2, 5), (4, 4), (8, 3))]
    speed, lara, product = found(
        [*usual(), method(3.5e-3, schedule="uniform", ranks=2)],
        [method(9, **TERMS), *split],
        plans=[plan(2, [1500, 2048])],
    )
    assert "4.00 ms. That is slower, at 0.500 of the speed, than openssl" in speed
    assert "a second core, parexp is 1.25 times" in speed
    for words in ("φ = 1.14", "8 ranks", "at bit 1500", "is 1.25 times", "give 1.14", "about 1.67"):
        assert words in lara
    assert "2 ranks are 1.80 times as fast as one, and 8 ranks are 3.00 times" in product


def test_one_core_gives_the_plan_and_claims_no_gain(found):
    crowded = method(1, schedule="balanced", ranks=2, timing="oversubscribed")
    speed, lara, caution = found(
        [method(2), method(2.1, schedule="balanced"), library("gmp", 3)],
        [crowded],
        plans=[plan(1, [2048])],
    )
    assert speed.endswith("1.50 times as fast as gmp, the fastest library installed here.")
    assert "asks for 8 ranks. This run did not measure" in lara
    assert "had one core" in caution


@pytest.mark.parametrize(
    ("second", "options", "words"),
    [
        (
            method(2, schedule="balanced", ranks=2),
            {},
            "is slower, at 0.500 of the speed, than with",
        ),
        (method(1, schedule="balanced", ranks=2), {"noise": 0.1, "rounds": 30}, "not clearly"),
        (method(0.5, schedule="balanced", ranks=2), {"rounds": 3}, "perhaps (from too few rounds)"),
        (method(0.9, ranks=2, processors=1), {}, "stayed on one"),
    ],
)
def test_a_second_core_that_did_not_clearly_help_is_not_called_a_gain(
    found, second, options, words
):
    (speed,) = found([method(1, processors=1), {"processors": 2} | second], **options)
    assert words in speed


def test_the_fastest_method_need_not_be_the_one_that_auto_chose(found):
    chosen = method(0, kernel="slow") | {"chosen": True}
    speed, _ = found([method(2, kernel="slow"), method(1, kernel="quick")], plans=[chosen])
    assert "(binary on the quick kernel) takes 1.00 s" in speed


def test_a_stronger_library_that_is_missing_is_named(found):
    missing = [{"name": "ipp", "best_at": "single powers"}]
    assert "ipp was not installed" in found(usual(), missing_peers=missing)[-1]


def test_a_busy_machine_is_named_and_a_quiet_one_is_not(found, tmp_path):
    def write_load(launch, cores):
        text = f'{{"other_work": {cores}, "cores": 2, "used": 2}}'
        (tmp_path / launch / "load.json").write_text(text)

    quiet = found(usual(), usual())
    write_load("0", 0.01)
    assert found() == quiet
    write_load("1", 1.0)
    *same, caution = found()
    assert same == quiet and "busy with other work in 1 of 2 launches" in caution
    write_load("1", "cut short")
    with pytest.warns(RecordWarning, match="load.json is damaged"):
        assert found() == quiet

"""The advice that follows from made-up runs."""

import pytest
from synthetic import library, method, write_launch

from parexp import advise
from parexp.errors import InputError
from parexp.stats import summarize


def advice(folder, *contenders, **options):
    return advise.advise(summarize(write_launch(folder, [method(4), *contenders], **options)))


def split(seconds, **axes):
    return method(seconds, **{"schedule": "balanced", "ranks": 2} | axes)


@pytest.mark.parametrize(("seconds", "answer"), [(2, "yes"), (3.5, "no"), (3, "inconclusive")])
def test_the_answer_is_against_the_fastest_library(tmp_path, seconds, answer):
    libraries = [library("gmp", 5), library("openssl", 3)]
    given = advice(tmp_path, split(seconds), split(3.9, schedule="uniform"), *libraries)
    facts = given.as_json()["parallel"]
    assert (given.answer, facts["library"]) == (answer, "openssl")
    assert facts["library_speedup"] == pytest.approx(3 / seconds, rel=0.01)
    assert facts["cpu_cost"] == pytest.approx(2 * seconds / 3, rel=0.01)
    assert "mpirun -n 2 parexp-mpi modexp --schedule balanced --recoding binary" in str(given)


def test_it_says_when_one_core_is_enough(tmp_path):
    given = advice(tmp_path, split(4.5), library("gmp", 9))
    assert given.answer == "yes" and "One core of parexp" in given.reason


@pytest.mark.parametrize(
    ("contenders", "cause"),
    [
        ([split(1, timing="oversubscribed"), library("gmp", 3)], "more than one core"),
        ([split(1)], "no installed library"),
    ],
)
def test_no_evidence_is_inconclusive(tmp_path, contenders, cause):
    given = advice(tmp_path, *contenders)
    assert given.answer == "inconclusive" and cause in given.reason


def test_the_luckiest_of_many_equals_is_not_taken_for_a_winner(tmp_path):
    equals = [split(3, ranks=ranks) for ranks in range(2, 42)]
    answers = [
        advice(tmp_path, *equals, library("gmp", 3), noise=0.1, seed=seed).answer
        for seed in range(12)
    ]
    assert answers.count("yes") <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("rsa", None, None, None), "no workload 'rsa'"),
        (("kp", 256, None, None), "--bits is not for kp"),
        (("modexp", None, "secp256r1", None), "--curve is for kp"),
        (("modexp", 0, None, None), "--bits 0"),
        (("modexp", 1 << 20, None, None), "parexp sweep"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        advise.problem(*arguments)

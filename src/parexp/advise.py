"""Whether more cores beat the fastest installed library on this machine, and what a kind of work
such as a fixed base buys."""

import math
import shlex
from typing import NamedTuple

import pandas as pd

from parexp.errors import InputError
from parexp.records.manifest import missing_library_notes
from parexp.records.work import KINDS, PLAIN, is_replanned, kind_of
from parexp.report.findings import as_fast_as
from parexp.stats import Row, Summary, estimate_of, rows, select
from parexp.stats.contender import (
    METHOD,
    NOT_APPLICABLE,
    case_label,
    fastest,
    library_label,
    methods,
    parts,
)
from parexp.stats.intervals import Estimate, interval_columns, median_interval, quotient
from parexp.sweep import Sweep, load_sweep
from parexp.sweep.machine import offer
from parexp.sweep.settings import Origin
from parexp.units import duration

MAX_BITS = MAX_TERMS = 65536
MOST_RANKS, MOST_THREADS = 16, 8
_REQUEST_SECONDS = 0.1
_TERM_BITS = 256  # the usual length of the exponents in a multi-exponentiation
_SEPARATE_TERMS = 64  # enough to fill the lanes


def experiments(workload: str, case: Row, cores: int, seconds: float) -> Sweep:
    """A launch for ranks, one for threads, and for special work one of plain requests.

    `case` has the sweep keys that name the problem.
    """
    ranks = {"name": "ranks", "ranks": f"1..{min(cores, MOST_RANKS)}:x2"}
    threads = {"name": "threads", "ranks": 1, "threads": f"1..{min(cores, MOST_THREADS)}:x2"}
    # `auto` would stay on one core where more lose, and the answer should say by how much.
    kernels = {"kernel": ["auto", "bipartite"]} if workload == "modmul" else {}
    launches = [threads | kernels]
    special = PLAIN.keys() & case.keys()
    if workload != "modmul" and cores > 1:
        launches.append(ranks | ({} if special else {"schedule": ["auto", "balanced", "pipeline"]}))
    if special:
        batch = min(case.get("terms", 1), _SEPARATE_TERMS)
        launches.append({"name": "plain", "ranks": 1, "batch": batch} | dict.fromkeys(special))
    if not 0.1 <= seconds <= 3600:
        raise InputError(f"--seconds {seconds:g} is out of range. Give 0.1 to 3600")
    shared = {"workload": workload, **case, "seconds": seconds / len(launches)}
    return Sweep(load_sweep(shared | {"experiment": launches}).experiments, Origin("advise"))


def kind_of_work(workload: str, **asked: int | None) -> Row:
    """The sweep key for the one of KINDS that was asked for; none for plain requests."""
    terms = asked.get("terms")
    if terms is not None and not 1 <= terms <= MAX_TERMS:
        raise InputError(
            f"--terms {terms} is not from 1 to {MAX_TERMS}, the counts that can be answered in a "
            "minute. Use `parexp sweep` for more"
        )
    work = {key: value for key, value in asked.items() if value not in (None, PLAIN[key])}
    flags = [f"--{key.replace('_', '-')}" for key in work]
    if len(flags) > 1:
        raise InputError(
            f"{' and '.join(flags)} are different kinds of work. Ask about each in turn"
        )
    if any(workload not in KINDS[key].labels for key in work):
        raise InputError(f"{flags[0]} is not for {workload}. Remove it")
    return work


def problem(
    workload: str, bits: int | None, curve: str | None, exponent_bits: int | None, **work: int
) -> Row:
    """The sweep keys for what was asked. `work` is from `kind_of_work`."""
    if workload not in (known := offer("workload")):
        raise InputError(f"there is no workload {workload[:80]!r}. Give {', '.join(known)}")
    if workload == "kp":
        if bits is not None:
            raise InputError("--bits is not for kp. Give --curve, such as secp256r1 or random:256")
        case: Row = {"curve": curve or "secp256r1"}
    else:
        if curve is not None:
            raise InputError(f"--curve is for kp. Give {workload} its size with --bits")
        case = {"bits": 2048 if bits is None else bits}
        if not 2 <= case["bits"] <= MAX_BITS:
            raise InputError(
                f"--bits {bits} is not from 2 to {MAX_BITS}, the sizes that can be answered in a "
                "minute. Use `parexp sweep` for larger ones"
            )
        if workload == "modexp" and exponent_bits is None:
            # The longest exponent, up to the modulus's length, that leaves time for enough rounds.
            affordable = max(128, int(_REQUEST_SECONDS / (1e-6 * (case["bits"] / 1024) ** 1.7)))
            usual = _TERM_BITS if "terms" in work else MAX_BITS
            exponent_bits = min(affordable, usual, case["bits"])
    if "," in case.get("curve", ""):
        raise InputError("--curve takes one curve here. Ask about each in turn")
    return case | work | ({} if exponent_bits is None else {"exponent_bits": exponent_bits})


def command_line(row: Row) -> str:
    """The command that runs a row's method on a file of requests."""
    words = ["parexp-mpi", row["workload"]]
    if (kind := kind_of(row)) in KINDS:
        words += KINDS[kind].flags(row)
    for axis in ("threads",) if is_replanned(row) else (*METHOD, "threads"):
        if row[axis] not in NOT_APPLICABLE and (axis, row[axis]) != ("threads", 1):
            words += [f"--{axis}", str(row[axis])]
    launcher = ["mpirun", "-n", str(row["ranks"])] if row["ranks"] > 1 else []
    return shlex.join([*launcher, *words, "--input", "requests.csv", "--output", "answers.txt"])


class Advice(NamedTuple):
    """`answer` is yes, no or inconclusive. The rows are the best on many cores and on one."""

    answer: str
    reason: str
    parallel: Row | None = None
    serial: Row | None = None
    contenders: tuple[Row, ...] = ()  # each of the user's, at its best
    notes: tuple[str, ...] = ()
    gains: tuple[str, ...] = ()  # what the kind of work and more cores bought, as sentences
    work_speedup: Estimate = Estimate(math.nan)  # over plain requests, on one core

    def as_json(self) -> Row:
        """The advice as plain data."""
        return {
            "answer": self.answer,
            "reason": self.reason,
            "parallel": self.parallel and _facts(self.parallel),
            "serial": self.serial and _facts(self.serial),
            **_nulled(self.work_speedup.as_columns("work_speedup")),
            "contenders": [
                _facts(row) | {"name": row["implementation"]} for row in self.contenders
            ],
            "notes": list(self.notes),
            "gains": list(self.gains),
        }

    def __str__(self) -> str:
        described = map(_describe, filter(None, (self.parallel, self.serial, *self.contenders)))
        blocks = ([f"{self.answer}: {self.reason}"], self.gains, *described, self.notes)
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _nulled(facts: Row) -> Row:
    return {name: None if pd.isna(value) else value for name, value in facts.items()}


def _facts(row: Row) -> Row:
    names = ["case", "exponent_bits", "timing", "processors", "library", "library_version"]
    names += ["median", *interval_columns("library_speedup"), *interval_columns("speedup"), *PLAIN]
    cost = row["processors"] / row["library_speedup"]
    command = command_line(row) if row["role"] == "parexp" else None
    return _nulled({name: row[name] for name in names} | {"cpu_cost": cost, "command": command})


def _describe(row: Row) -> list[str]:
    cores = f"{row['processors']} core{'s' * (row['processors'] > 1)}"
    ours = row["role"] == "parexp"
    who = "Best" if ours else row["implementation"]
    lines = [f"{who} on {cores}: {duration(row['median'])} per request ({row['timing']})"]
    if row["library"]:
        cost = row["processors"] / row["library_speedup"]
        lines.append(f"  speed     {estimate_of(row, 'library_speedup')} times {row['library']}'s")
        lines.append(f"  CPU time  {cost:.2f} times {row['library']}'s")
    if row["baseline"] and row["processors"] > 1:
        speedup = estimate_of(row, "speedup")
        lines.append(f"  speedup   {speedup} over {row['baseline']} on one core")
    return [*lines, f"  run       {command_line(row)}"] if ours else lines


def _half(summary: Summary, row: Row, parity: int) -> Estimate:
    """A row's speedup over its library, in every other round of its first launch."""
    ratios = summary.series[row["library_row"]].over(summary.series[row["row"]])
    return median_interval(ratios.values[ratios.launches == ratios.launches[0]][parity::2])


def _best(summary: Summary, table: pd.DataFrame) -> Row | None:
    """Picking the best of many flatters it, so half the rounds pick it and the rest measure it."""
    compared = table[table["library"] != ""]
    if compared.empty:
        return fastest(table) if len(table) else None
    row = max(rows(compared), key=lambda row: _half(summary, row, 0).value)
    held_out = _half(summary, row, 1)
    return row if math.isnan(held_out.low) else row | held_out.as_columns("library_speedup")


def advise(summary: Summary) -> Advice:
    """The answer for the one problem that a run timed. Only measured times count."""
    measured = select(summary.table, timing="measured")
    plain = select(measured, **PLAIN)
    asked = measured.drop(plain.index) if len(plain) < len(measured) else plain
    advice = _judge(summary, methods(asked))
    if len(plain) < len(measured):
        advice = _with_gains(advice, methods(plain))
    users = parts(select(asked, role="contender"), ["implementation"])
    return advice._replace(
        contenders=tuple(row for part in users if (row := _best(summary, part))),
        notes=tuple(missing_library_notes(summary.run.launches)),
    )


def _with_gains(advice: Advice, plain: pd.DataFrame) -> Advice:
    """Add what the kind of work bought, and then more cores."""
    gains, speedup = [], Estimate(math.nan)
    if (row := advice.serial) and len(plain := select(plain, offered=1)):
        apart = estimate_of(fastest(plain), "median").times(row["terms"])
        speedup = quotient(apart, estimate_of(row, "median"))
        one = "scalar multiplication" if row["workload"] == "kp" else "power"
        gains.append(KINDS[kind_of(row)].advantage.format(ratio=as_fast_as(speedup), plain=one))
        if not math.isnan(row["table_seconds"]):
            repaid = row["repaid_after"]
            pays = f", and should pay from {repaid:.0f} requests on" * math.isfinite(repaid)
            gains.append(
                f"The table takes {duration(row['table_seconds'])} to build and "
                f"{row['table_bytes'] / 2**20:.3g} MiB to hold{pays}."
            )
    if (row := advice.parallel) and row["baseline"]:
        ratio = as_fast_as(estimate_of(row, "speedup"))
        gains.append(
            f"{row['processors']} cores are {ratio} one, an efficiency of {row['efficiency']:.0%}."
        )
    return advice._replace(gains=tuple(gains), work_speedup=speedup)


def _judge(summary: Summary, table: pd.DataFrame) -> Advice:
    parallel = _best(summary, table[table["processors"] > 1])
    serial = _best(summary, select(table, schedule="serial", processors=1))
    if not parallel:
        reason = "no method ran on more than one core here."
        if (table["offered"] > 1).any():
            reason += " parexp was offered more, and expected them to cost more than they save."
        return Advice("inconclusive", reason, None, serial)
    case, library = case_label(parallel), library_label(parallel)
    if not library:
        return Advice("inconclusive", f"no installed library computes {case}.", parallel, serial)
    side = estimate_of(parallel, "library_speedup").side_of(1)
    theirs = summary.rows[parallel["library_row"]]["processors"]
    outcome = ("are slower than", "cannot be told from", "are faster than")[side + 1]
    reason = (
        f"for {case}, {parallel['processors']} cores {outcome} {library}, the fastest installed "
        f"library, on {'one' if theirs == 1 else theirs}."
    )
    if side == 0:
        reason += " More --seconds may decide it."
    if serial and serial["library_speedup"] >= max(1, parallel["library_speedup"]):
        reason += " One core of parexp does at least as well."
    return Advice(("no", "inconclusive", "yes")[side + 1], reason, parallel, serial)

"""Whether more cores beat the fastest installed library on this machine."""

import math
import shlex
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from parexp.errors import InputError
from parexp.figures.series import contenders, fastest, methods
from parexp.records.manifest import missing_peer_notes
from parexp.stats import Row, Summary, case_label, estimate_of, select
from parexp.stats.contender import METHOD, Series, library_label, parts
from parexp.sweep import Sweep, load_sweep
from parexp.sweep.settings import Origin
from parexp.sweep.spec import WORKLOADS
from parexp.units import duration

MAX_BITS = 65536
MOST_RANKS, MOST_THREADS = 16, 8
_REQUEST_SECONDS = 0.1


def exponent_length(bits: int) -> int:
    """The longest exponent, up to the modulus's length, that leaves time for enough rounds."""
    per_bit = 1e-6 * (bits / 1024) ** 1.7
    return min(bits, max(128, int(_REQUEST_SECONDS / per_bit)))


def experiments(workload: str, case: Row, cores: int, seconds: float) -> Sweep:
    """A launch for ranks and one for threads. `case` has the sweep keys that name the problem."""
    ranks = {"name": "ranks", "ranks": f"1..{min(cores, MOST_RANKS)}:x2"}
    threads = {"name": "threads", "ranks": 1, "threads": f"1..{min(cores, MOST_THREADS)}:x2"}
    # `auto` would stay on one core where more lose, and the answer should say by how much.
    kernels = {"kernel": ["auto", "bipartite"]} if workload == "modmul" else {}
    launches = [threads | kernels]
    if workload != "modmul" and cores > 1:
        launches.append(ranks | {"schedule": ["auto", "balanced", "pipeline"]})
    if not 0.1 <= seconds <= 3600:
        raise InputError(f"--seconds {seconds:g} is out of range. Give 0.1 to 3600")
    shared = {"workload": workload, **case, "seconds": seconds / len(launches)}
    return Sweep(load_sweep(shared | {"experiment": launches}).experiments, Origin("advise"))


def problem(workload: str, bits: int | None, curve: str | None, exponent_bits: int | None) -> Row:
    """The sweep keys for what was asked."""
    if workload not in WORKLOADS:
        raise InputError(f"there is no workload {workload[:80]!r}. Give {', '.join(WORKLOADS)}")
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
            exponent_bits = exponent_length(case["bits"])
    if "," in case.get("curve", ""):
        raise InputError("--curve takes one curve here. Ask about each in turn")
    return case | ({} if exponent_bits is None else {"exponent_bits": exponent_bits})


def command_line(row: Row) -> str:
    """The command that runs a row's method on a file of requests."""
    words = ["parexp-mpi", row["workload"]]
    for axis in (*METHOD, "threads"):
        if row[axis] not in ("none", "tuned", 0) and (axis, row[axis]) != ("threads", 1):
            words += [f"--{axis}", str(row[axis])]
    launcher = ["mpirun", "-n", str(row["ranks"])] if row["ranks"] > 1 else []
    return shlex.join([*launcher, *words, "--input", "requests.csv"])


@dataclass(frozen=True)
class Advice:
    """`answer` is yes, no or inconclusive. The rows are the best on many cores and on one."""

    answer: str
    reason: str
    parallel: Row | None = None
    serial: Row | None = None
    contenders: tuple[Row, ...] = ()  # each of the user's, at its best
    notes: tuple[str, ...] = ()

    def as_json(self) -> Row:
        """The advice as plain data."""
        sides = {"parallel": self.parallel, "serial": self.serial}
        facts = {name: row and _facts(row) for name, row in sides.items()}
        users = [_facts(row) | {"name": row["implementation"]} for row in self.contenders]
        extras = {"contenders": users, "notes": list(self.notes)}
        return {"answer": self.answer, "reason": self.reason, **facts, **extras}

    def __str__(self) -> str:
        lines = [f"{self.answer}: {self.reason}"]
        for row in filter(None, (self.parallel, self.serial, *self.contenders)):
            lines += ["", *_describe(row)]
        lines += ["", *self.notes] if self.notes else []
        return "\n".join(lines)


def _facts(row: Row) -> Row:
    ratios = [f"{n}{end}" for n in ("library_speedup", "speedup") for end in ("", "_low", "_high")]
    facts = {
        name: row[name] for name in ("case", "exponent_bits", "timing", "processors", "library")
    }
    facts |= {name: row[name] for name in ("library_version", "median", *ratios)}
    command = command_line(row) if row["role"] == "parexp" else None
    facts |= {"cpu_cost": row["processors"] / row["library_speedup"], "command": command}
    return {name: None if pd.isna(value) else value for name, value in facts.items()}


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
        lines.append(
            f"  gain      {estimate_of(row, 'speedup')} times {row['baseline']} on one core"
        )
    return [*lines, f"  run       {command_line(row)}"] if ours else lines


def _half(summary: Summary, index: int, parity: int) -> Series:
    """A row's speedups over its library, in every other round of its first launch."""
    ratios = summary.series[summary.table["library_row"].iloc[index]].over(summary.series[index])
    kept = np.flatnonzero(ratios.launches == ratios.launches[0])[parity::2]
    return Series(ratios.values[kept], ratios.launches[kept], ratios.rounds[kept])


def _best(summary: Summary, table: pd.DataFrame) -> Row | None:
    """Picking the best of many flatters it, so half the rounds pick it and the rest measure it."""
    compared = table[table["library"] != ""]
    if compared.empty:
        return fastest(table) if len(table) else None
    index = max(compared.index, key=lambda index: _half(summary, index, 0).estimate().value)
    row, held_out = fastest(table.loc[[index]]), _half(summary, index, 1).estimate()
    if not math.isnan(held_out.low):
        row |= {
            f"library_speedup{e}": v for e, v in zip(("", "_low", "_high"), held_out, strict=True)
        }
    return row


def advise(summary: Summary) -> Advice:
    """The answer for the one problem that a run timed. Only measured times count."""
    users = parts(select(contenders(summary.table), timing="measured"), ["implementation"])
    return replace(
        _judge(summary),
        contenders=tuple(row for part in users if (row := _best(summary, part))),
        notes=tuple(missing_peer_notes(summary.run.launches)),
    )


def _judge(summary: Summary) -> Advice:
    table = select(methods(summary.table), timing="measured")
    parallel = _best(summary, table[table["processors"] > 1])
    serial = _best(summary, select(table, schedule="serial", processors=1))
    if not parallel:
        return Advice("inconclusive", "no method ran on more than one core here.", None, serial)
    case, library = case_label(parallel), library_label(parallel)
    if not library:
        return Advice("inconclusive", f"no installed library computes {case}.", parallel, serial)
    side = estimate_of(parallel, "library_speedup").side_of(1)
    outcome = ("are slower than", "cannot be told from", "are faster than")[side + 1]
    reason = (
        f"for {case}, {parallel['processors']} cores {outcome} {library}, the fastest installed "
        "library, on one."
    )
    if side == 0:
        reason += " More --seconds may decide it."
    if serial and serial["library_speedup"] >= max(1, parallel["library_speedup"]):
        reason += " One core of parexp does at least as well."
    return Advice(("no", "inconclusive", "yes")[side + 1], reason, parallel, serial)

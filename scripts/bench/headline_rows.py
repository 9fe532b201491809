"""The work that `make bench` races."""

from dataclasses import dataclass, field, replace
from typing import Any

NIST = {"P-256": "secp256r1", "P-384": "secp384r1", "P-521": "secp521r1"}
OTHER_CURVES = ("secp256k1", "brainpoolP256r1", "sect163k1", "sect283r1")
NO_IFMA = {"PAREXP_DISABLE": "ifma"}
# Further names by which a row can be asked for.
ALIASES = {"sum-ranks": "sum"}


@dataclass(frozen=True)
class Row:
    """One piece of work. race/main.c explains `case`, `exponent`, `variant` and `calls`."""

    name: str
    title: str
    case: str
    exponent: str = "0"
    batch: int = 1
    variant: str = "shared"
    calls: str = "batch"
    terms: int = 1  # of a product or sum
    two_cores: bool = True
    threads: bool = True  # whether two threads race beside two ranks
    environment: dict[str, str] = field(default_factory=dict)
    peers: tuple[str, ...] | None = None  # the only ones that race, if not all do
    against_singles: bool = False  # in place of the peers: our own single requests on one core
    schedule: str = ""  # a paper's, on two ranks with its binary recoding and `plain` kernel
    python: bool = False
    simulated: dict[str, Any] | None = None  # a sweep, whose ranks are set against one rank

    @property
    def fits_any_build(self) -> bool:
        """Whether it uses only `auto` and those calls of parexp.h that every build has."""
        special = self.python or self.environment or self.schedule or self.simulated
        return not special and self.variant != "rsa" and self.calls == "batch" and self.terms == 1


def _single_powers() -> list[Row]:
    rows = [
        Row(f"modexp-{bits}", f"modexp {bits}", str(bits), two_cores=bits >= 1024)
        for bits in (256, 512, 1024, 2048, 3072, 4096, 8192)
    ]
    # OpenSSL's products take quadratic time, and would need minutes at these sizes.
    rows += [
        Row(
            f"modexp-{bits}",
            f"modexp {bits:,}/{short}",
            str(bits),
            str(short),
            two_cores=False,
            peers=("gmp", "flint"),
        )
        for bits, short in ((65536, 256), (262144, 64))
    ]
    rows += [
        Row(f"e65537-{name}", f"modexp 2048, e=65537, {name} modulus", "2048", "e=65537", 1, kind)
        for name, kind in (("same", "shared"), ("new", "distinct"))
    ]
    # The other peers' calls do not take the factors.
    rows += [
        Row(f"rsa-{bits}", f"RSA-{bits} by CRT", str(bits), variant="rsa", peers=("openssl",))
        for bits in (2048, 4096)
    ]
    # IPP would go on using IFMA, so it is no rival for a processor that lacks it.
    older = Row("", "", "2048", two_cores=False, peers=("gmp", "openssl"))
    portable = {"PAREXP_PORTABLE": "1"}
    return [
        *rows,
        replace(older, name="no-ifma-2048", title="modexp 2048 without IFMA", environment=NO_IFMA),
        replace(older, name="portable-2048", title="modexp 2048, portable C", environment=portable),
        Row("lara-1024", "modexp 1024, Lara's method", "1024", schedule="balanced"),
    ]


def _batches() -> list[Row]:
    rows = [Row(f"batch-{n}", f"64 modexp {n}", str(n), batch=64) for n in (1024, 2048, 4096)]
    distinct = "64 modexp 2048, distinct moduli"
    rows += [Row("batch-distinct", distinct, "2048", batch=64, variant="distinct")]
    rows += [Row(f"batch-{name}", f"64 kP {name}", curve, batch=64) for name, curve in NIST.items()]
    return rows + [
        replace(
            row,
            name=row.name.replace("batch", "avx2"),
            title=f"{row.title}, without IFMA",
            two_cores=False,
            environment=NO_IFMA,
            against_singles=True,
        )
        for row in rows
    ]


def _curves() -> list[Row]:
    curves = NIST | {name: name for name in OTHER_CURVES}
    return [Row(f"kp-{name}", f"kP {name}", curve) for name, curve in curves.items()] + [
        Row(f"{prefix}-{name}", f"{words} {name}", curve, "0", batch, "generator", two_cores=False)
        for prefix, words, batch in (("kg", "kG", 1), ("kg64", "64 kG", 64))
        for name, curve in NIST.items()
    ]


def _fixed_bases() -> list[Row]:
    table = Row("fixed-4096", "Fixed base 4096", "4096", variant="generator", calls="table")
    sweep = {"workload": "modexp", "bits": 4096, "fixed_base": True, "ranks": 16}
    return [
        table,
        replace(
            table,
            name="fixed-256",
            title="Fixed base 4096/256",
            exponent="256",
            against_singles=True,
        ),
        Row("fixed-batch", "1,024 modexp 4096/256, one base", "4096", "256", 1024, "new-base"),
        Row("fixed-simulated", "Fixed base 4096, 16 simulated ranks", "4096", simulated=sweep),
    ]


def _many_terms() -> list[Row]:
    total = Row("sum", "Sum of 65,536 terms, BLS12-381", "bls12-381", terms=65536)
    sweep = {"workload": "kp", "curve": total.case, "terms": total.terms, "ranks": 64}
    return [
        Row("product", "Product of 1,024 powers, 2048/256", "2048", "256", terms=1024, python=True),
        total,
        replace(
            total,
            name="sum-avx2",
            title=f"{total.title}, without IFMA",
            two_cores=False,
            environment=NO_IFMA,
        ),
        Row("sum-simulated", f"{total.title}, 64 simulated ranks", total.case, simulated=sweep),
    ]


ROWS = {
    row.name: row
    for row in (
        *_single_powers(),
        *_batches(),
        *_curves(),
        *_fixed_bases(),
        *_many_terms(),
        Row("python-256", "Python: modexp 256", "256", python=True),
        Row(
            "python-batch",
            "Python: 2,000 modexp 2048, e=65537",
            "2048",
            "e=65537",
            2000,
            python=True,
        ),
    )
}

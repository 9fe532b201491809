"""The work that `make bench` races, and the target of each row."""

from dataclasses import dataclass, replace
from typing import Any

NIST = {"P-256": "secp256r1", "P-384": "secp384r1", "P-521": "secp521r1"}
OTHER_CURVES = ("secp256k1", "brainpoolP256r1", "sect163k1", "sect283r1")
# The target of a row that need only be no slower on two cores than on one.
NO_SLOWER = -1.0


@dataclass(frozen=True)
class Row:
    """One piece of work, and the ratios aimed at on one core and on two; 0 for none."""

    name: str
    title: str
    case: str
    targets: tuple[float, float] = (0, 0)
    exponent: str = "0"
    batch: int = 1
    variant: str = "shared"
    two_cores: bool = True
    avx2_only: bool = False  # and against parexp's own single requests
    python: bool = False
    calls: str = "batch"  # as in scripts/race.c
    over: str = ""  # in place of the peers: our own calls of this kind, on one core
    simulated: dict[str, Any] | None = None  # a sweep, whose ranks are set against one rank
    terms: int = 1  # of a product or sum


def table_rows() -> list[Row]:
    rows = [
        Row(f"modexp-{bits}", f"modexp {bits}", str(bits), (1.25, 2.0 if bits > 4096 else 1.5))
        for bits in (1024, 2048, 3072, 4096, 8192)
    ]
    rows += [
        Row(
            f"e65537-{name}",
            f"2048 bits, e = 65537, {name} modulus",
            "2048",
            (target, NO_SLOWER),
            "e=65537",
            variant=variant,
        )
        for name, variant, target in (("same", "shared", 1.2), ("new", "distinct", 1.0))
    ]
    rows += [Row(f"modexp-{n}", f"modexp {n}", str(n), (1, 0), two_cores=False) for n in (256, 512)]
    rows += [
        Row(
            f"modexp-{bits}",
            f"modexp {bits:,}, exponent of {short}",
            str(bits),
            (1, 0),
            str(short),
            two_cores=False,
        )
        for bits, short in ((65536, 256), (262144, 64))
    ]
    batches = [
        Row(f"batch-{n}", f"64 modexp at {n}, shared modulus", str(n), (1.3, 2.4), batch=64)
        for n in (1024, 2048, 4096)
    ]
    batches += [
        Row(
            "batch-distinct",
            "64 modexp at 2048, distinct moduli",
            "2048",
            (1.1, 2.0),
            batch=64,
            variant="distinct",
        )
    ]
    batches += [
        Row(f"batch-{name}", f"64 kP on {name}", curve, (1.2, 2.2), batch=64)
        for name, curve in NIST.items()
    ]
    rows += batches
    rows += [
        Row(
            row.name.replace("batch", "avx2"),
            f"{row.title}, AVX2 only",
            row.case,
            (1.3, 0),
            batch=64,
            variant=row.variant,
            two_cores=False,
            avx2_only=True,
        )
        for row in batches
    ]
    curves = NIST | {name: name for name in OTHER_CURVES}
    rows += [Row(f"kp-{name}", f"kP on {name}", curve) for name, curve in curves.items()]
    rows += [
        Row(
            f"{prefix}-{name}",
            f"{words} on {name}",
            curve,
            (target if name == "P-256" else 0, 0),
            batch=batch,
            variant="generator",
            two_cores=False,
        )
        for prefix, words, batch, target in (("kg", "kG", 1, 1.5), ("kg64", "64 kG", 64, 1.3))
        for name, curve in NIST.items()
    ]
    table = Row("", "", "4096", variant="generator", calls="table")
    rows += [
        replace(
            table,
            name="fixed-256",
            title="Fixed base at 4096/256, table built",
            targets=(7, 0),
            exponent="256",
            over="single",
        ),
        Row(
            "fixed-batch",
            "1,024 such powers, table included",
            "4096",
            (4, 0),
            "256",
            1024,
            "new-base",
        ),
        replace(
            table,
            name="fixed-4096",
            title="Fixed base at 4096/4096",
            targets=(0, 1.7),
            over="table",
        ),
        Row(
            "fixed-simulated",
            "The same on 16 simulated ranks",
            "4096",
            (0, 8),
            simulated={"workload": "modexp", "bits": 4096, "fixed_base": True, "ranks": 16},
        ),
    ]
    rows += [
        Row(f"rsa-{n}", f"RSA-{n} by CRT", str(n), (1.2, 2.1), variant="rsa") for n in (2048, 4096)
    ]
    total = Row("sum", "Sum of 65,536 terms on BLS12-381", "bls12-381", (1.3, 0), terms=65536)
    sweep = {"workload": "kp", "curve": total.case, "terms": total.terms, "ranks": 64, "rounds": 9}
    rows += [
        Row("product", "Product of 1,024 powers at 2048/256", "2048", (3, 0), "256", terms=1024),
        total,
        replace(
            total, name="sum-avx2", title="That sum without IFMA", targets=(1, 0), avx2_only=True
        ),
        replace(
            total, name="sum-ranks", title="That sum on 2 ranks", targets=(0, 1.8), over="one rank"
        ),
        Row(
            "sum-simulated", "That sum on 64 simulated ranks", total.case, (0, 35), simulated=sweep
        ),
    ]
    return [
        *rows,
        Row("python-256", "`parexp.powmod` at 256 bits", "256", (0.9, 0), python=True),
        Row(
            "python-batch",
            "`parexp.powmod_batch` of 2,000 at 2048, e = 65537",
            "2048",
            (3.0, 0),
            "e=65537",
            2000,
            python=True,
        ),
    ]

"""Modular exponentiation and elliptic-curve kP split across processors, and measured.

Importing the package starts no MPI and loads no numerical library: each name below is imported
when it is first used.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "powmod": "parexp.binding.compute",
    "powmod_batch": "parexp.binding.compute",
    "scalar_mult": "parexp.binding.compute",
    "scalar_mult_batch": "parexp.binding.compute",
    "multi_powmod": "parexp.binding.msm",
    "multi_scalar_mult": "parexp.binding.msm",
    "FixedBase": "parexp.binding.fixed_base",
    "FixedPoint": "parexp.binding.fixed_base",
    "set_table_memory": "parexp.binding.fixed_base",
    "plan": "parexp.binding.plans",
    "Curve": "parexp.binding.curves",
    "GENERATOR": "parexp.binding.curves",
    "INFINITY": "parexp.binding.curves",
    "get_curve": "parexp.binding.curves",
    "point_add": "parexp.binding.curves",
    "load": "parexp.records",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'parexp' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})

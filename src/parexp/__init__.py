"""Modular exponentiation and elliptic-curve kP split across processors, and measured.

Importing the package starts no MPI and loads no numerical library: each name below is imported
when it is first used.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_NAMES = {
    "binding.compute": ("powmod", "powmod_batch", "scalar_mult", "scalar_mult_batch"),
    "binding.msm": (
        *("multi_powmod", "multi_scalar_mult"),
        *("multi_powmod_batch", "multi_scalar_mult_batch"),
    ),
    "binding.fixed_base": ("FixedBase", "FixedPoint", "set_table_memory"),
    "binding.prepared": ("PreparedBases", "PreparedPoints"),
    "binding.split": ("run_split",),
    "binding.plans": ("plan",),
    "binding.curves": ("Curve", "GENERATOR", "INFINITY", "get_curve", "point_add"),
    "records": ("load",),
}
_HOMES = {name: f"parexp.{module}" for module, names in _NAMES.items() for name in names}
_MODULES = ("errors", "figures", "stats", "sweep")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"parexp.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'parexp' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})

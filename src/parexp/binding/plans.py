"""plan: the optimal rank count and the cuts, without running anything."""

import ctypes
from typing import Any

from parexp.binding import arguments, collective, native
from parexp.binding.collective import Job
from parexp.binding.curves import Curve, CurveLike, get_curve
from parexp.errors import InputError


class Plan(dict[str, Any]):
    """The keys of `parexp-mpi plan --json`, which also read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _read(made: native.Plan, curve: Curve | None, bits: int) -> Plan:
    figures = (*native.PLAN_FIGURES, *native.PLAN_PREDICTIONS)
    return Plan(
        workload="kp" if curve else "modexp",
        curve=curve.name if curve else None,
        bits=curve.bits if curve else bits,
        **{name: getattr(made.method, name).decode() for name in native.NAMED_AXES},
        **{name: getattr(made.method, name) for name in native.COUNTED_AXES},
        **{name: getattr(made, name) for name, _ in figures},
        points=made.points[: made.point_count],
        cuts=made.cuts[: made.cut_count],
    )


def plan(
    bits: int | None = None,
    phi: float | None = None,
    *,
    curve: CurveLike | None = None,
    exponent_bits: int | None = None,
    density: float | None = None,
    message_seconds: float | None = None,
    comm: Any = None,
    **method: Any,
) -> Plan:
    """The plan for a modulus of `bits` bits, or for kP on `curve`.

    Costs that are not given are measured, a message's only over a `comm` of two or more ranks.
    """

    def prepare(make: native.Operands) -> Job[Plan] | None:
        if bits is None and curve is None and comm is not None:
            return None
        if (bits is None) == (curve is None):
            raise InputError("give exactly one of bits and curve")
        chosen = None if curve is None else get_curve(curve)
        values = (
            arguments.count(bits, "bits"),
            arguments.count(exponent_bits, "exponent_bits"),
            arguments.real(phi, "phi"),
            arguments.real(density, "density"),
            message_seconds is not None,
            arguments.real(message_seconds, "message_seconds", zero_allowed=True),
        )
        axes = arguments.axes(method)
        query = native.Query(chosen and chosen.handle.address, *values, native.Method(*axes))
        made = native.Plan()
        make.cleanup.callback(native.library().parexp_plan_free, ctypes.byref(made))
        return Job(
            (ctypes.byref(made), ctypes.byref(query)),
            (chosen and chosen.identity(), values, axes),
            lambda: _read(made, chosen, values[0]),
        )

    return collective.run(comm, "parexp_plan_make", (None, None), prepare)

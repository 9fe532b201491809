"""plan: the optimal rank count and the cuts, without running anything."""

from typing import Any

from parexp.binding import arguments, collective
from parexp.binding.collective import Job
from parexp.binding.curves import CurveLike, get_curve
from parexp.binding.extension import extension
from parexp.errors import InputError


class Plan(dict[str, Any]):
    """The keys of `parexp-mpi plan --json`, which also read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def plan(
    bits: int | None = None,
    phi: float | None = None,
    *,
    curve: CurveLike | None = None,
    subgroup: str | None = None,
    exponent_bits: int | None = None,
    density: float | None = None,
    message_seconds: float | None = None,
    comm: Any = None,
    **method: Any,
) -> Plan:
    """The plan for a modulus of `bits` bits, or for kP on `curve`.

    Costs that are not given are measured, a message's only over a `comm` of two or more ranks.
    With `cuts=[...]`, the plan predicts that partition.
    """

    def prepare() -> Job:
        if (bits is None) == (curve is None):
            raise InputError("give exactly one of bits and curve")
        if curve is None and subgroup is not None:
            raise InputError("subgroup is for curves; leave it out, or give a curve")
        found = None if curve is None else get_curve(curve, subgroup=subgroup)
        numbers = (
            arguments.count(bits, "bits"),
            arguments.count(exponent_bits, "exponent_bits"),
            arguments.real(phi, "phi"),
            arguments.real(density, "density"),
            message_seconds is not None,
            arguments.real(message_seconds, "message_seconds", zero_allowed=True),
        )
        case = {"workload": "modexp", "curve": None, "bits": numbers[0]}
        case |= {"workload": "kp", "curve": found.name, "bits": found.bits} if found else {}
        curves = (found.handle,) if found else ()
        return Job((curves,), *arguments.method(method, *numbers), subject=case)

    def make(handle: Any, job: Job) -> Plan:
        return Plan(job.subject or {}, **extension().plan(handle, job.inputs, *job.settings))

    left_to_rank_0 = bits is None and curve is None and comm is not None
    return collective.run(comm, "plan", None if left_to_rank_0 else prepare, make)

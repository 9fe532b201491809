"""Arrays and Series as operands, and as results. Only a call that is given one imports this."""

import math
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from parexp.binding import arguments, collective
from parexp.binding.collective import Job
from parexp.binding.extension import extension
from parexp.errors import InputError, InputTypeError

_WORD_KINDS = "iub"


class Words:
    """`count` machine words, for the extension to use in place. One word stands for them all."""

    def __init__(self, array: Any, count: int) -> None:
        signed = array.dtype.kind == "i"
        self.array = np.require(array, np.int64 if signed else np.uint64, ["C", "A"])
        self.layout = self.array.__array_interface__["data"][0], int(array.size > 1), signed
        self.count = count

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Any:
        return np.broadcast_to(self.array.reshape(-1), self.count).flat


def _is_series(value: Any) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].Series)


def _integers(value: Any, name: str) -> tuple[Any, Any]:
    """An operand as an array of words or objects, and a mask if values may be missing from it.

    A missing value becomes 1, which is sound as any operand.
    """
    arguments.refuse_labelled(value, f"integers for the {name}")
    if not arguments.is_array(value):
        return np.asarray(arguments.integer(value, name)), None
    if isinstance(value, Sequence):
        with suppress(ValueError):  # a ragged list
            if (array := np.asarray(value)).dtype.kind in _WORD_KINDS:
                return array, None
        return np.array(value, dtype=object), None  # NumPy makes floats of [-1, 2**63]
    nullable = getattr(getattr(value, "dtype", None), "numpy_dtype", None)
    if nullable is not None and nullable.kind in _WORD_KINDS:
        return value.to_numpy(nullable, na_value=nullable.type(1)), np.asarray(value.isna())
    array = np.asarray(value)
    if array.size == 0 and array.dtype.kind == "f":  # as np.array([]) is
        array = array.astype(np.int64)
    if array.dtype.kind not in _WORD_KINDS + "O":
        raise InputTypeError(
            f"the {name} must hold integers, not {array.dtype}; floats lose digits above 2**53, so "
            "read the numbers as int64, uint64 or object, or as pandas' Int64 if some are missing"
        )
    if isinstance(value, np.ma.MaskedArray):
        mask = np.ma.getmaskarray(value)
        return np.where(mask, array.dtype.type(1), array), mask
    return array, None


def _points(value: Any, _name: str) -> tuple[Any, Any]:
    return np.fromiter(arguments.items(value, "a list of points"), object), None


class Broadcast:
    """Operands of one shape, as `columns` for the extension. A result has at most `bits` bits."""

    def __init__(self, bits: float, **operands: Any) -> None:
        read = [(_points if k == "point" else _integers)(v, k) for k, v in operands.items()]
        arrays = [array for array, _ in read]
        self.masks = [mask for _, mask in read if mask is not None]
        self.series = [value for value in operands.values() if _is_series(value)]
        try:
            self.shape = np.broadcast_shapes(*(array.shape for array in arrays))
        except ValueError:
            shapes = (f"{name} {a.shape}" for name, a in zip(operands, arrays, strict=True))
            raise InputError(f"these shapes do not broadcast: {', '.join(shapes)}") from None
        if not all(s.index.equals(self.series[0].index) for s in self.series):
            raise InputError("the Series' indexes differ; align them, or pass .to_numpy()")
        if self.series and self.shape != self.series[0].shape:
            raise InputError(f"the result's shape {self.shape} is no Series'; pass .to_numpy()")
        self.count = math.prod(self.shape)
        self.columns = tuple(map(self._column, arrays))
        types = {array.dtype.str[1:] for array in arrays if array.ndim > 0}
        word = "uint64" if bits == 64 or "u8" in types else "int64"
        self.dtype = "object" if bits > 64 or "O" in types else word

    def _column(self, array: Any) -> Any:
        whole = np.broadcast_to(array, self.shape)
        if array.dtype.kind == "O":
            return tuple(whole.flat)
        return Words(array if array.size == 1 else whole, self.count)

    def in_words(self) -> bool:
        """Whether the operands and the results are all machine words."""
        return self.dtype != "object" and all(isinstance(each, Words) for each in self.columns)

    def checksum(self) -> tuple[Any, ...]:
        """Of operands in words, so that ranks notice different ones."""
        return self.shape, *((zlib.crc32(w.array), w.layout[1:]) for w in self.columns)

    def solve(self, handle: Any, job: Job) -> Any:
        """The job's results, in the form of the operands."""
        if self.dtype == "object" or job.format is not None:
            return self._shaped(np.fromiter(collective.listed(handle, job), object, self.count))
        results = Words(np.empty(self.count, self.dtype), self.count)
        if job.sources:
            extension().solve(handle, job.inputs, *job.settings, results)
        else:
            threads = job.settings[0][-1]
            extension().powmod_words(results, handle, *self.columns, self.count, threads)
        return self._shaped(results.array)

    def _shaped(self, flat: Any) -> Any:
        values = flat.reshape(self.shape)
        missing = np.zeros(self.shape, bool)
        for mask in self.masks:
            missing |= mask
        if not self.series:
            return np.ma.MaskedArray(values, missing) if self.masks else values
        pandas, first = sys.modules["pandas"], self.series[0]
        if values.dtype == object:
            values[missing] = pandas.NA
        elif self.masks:
            values = pandas.arrays.IntegerArray(values, missing)
        name = first.name if all(s.name == first.name for s in self.series) else None
        return pandas.Series(values, first.index, values.dtype, name, copy=False)

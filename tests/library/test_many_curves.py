"""A context forgets old curves, so its memory and its searches do not grow with their number."""

import sys

from support import run

PROGRAM = """
import parexp

p = 2**127 - 1
for a in range(5, 2000):
    curve = parexp.get_curve({"p": p, "a": a, "b": (3 - a) % p, "gx": 1, "gy": 2})
    slope = (3 + a) * pow(4, -1, p)
    assert parexp.scalar_mult(curve, 2)[0] == (slope * slope - 2) % p
    parexp.scalar_mult(curve, 2**64 - 1)
    if a in (500, 1999):
        with open("/proc/self/status") as status:
            print(next(line.split()[1] for line in status if line.startswith("RssAnon")))
"""


def test_distinct_curves_take_flat_memory():
    before, after = map(int, run([sys.executable, "-c", PROGRAM]).stdout.split())
    assert after - before < 512  # KiB; a leak of every curve's measurements is four times that

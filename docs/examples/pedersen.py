"""Pedersen (1991) commitments on a curve: commit to many values, and check all openings at once.

    python pedersen.py

parexp is variable-time: this shows the calls, and is not for real secrets.
"""

import hashlib
import itertools
import secrets

import parexp

CURVE = parexp.get_curve("secp256r1")


def second_generator():
    """A point from a hash, so that nobody knows it as a multiple of the generator G."""
    p = CURVE.modulus
    for counter in itertools.count():
        x = int.from_bytes(hashlib.sha256(b"Pedersen H %d" % counter).digest(), "big") % p
        square = (x**3 + CURVE.a * x + CURVE.b) % p
        y = parexp.powmod(square, (p + 1) // 4, p)  # a square root, as p = 3 mod 4
        if y * y % p == square:
            break
    return x, y


H = second_generator()


def commit(values):
    """vG + rH for each value v, with a random r. G and H never change, so each gets a table."""
    blinds = [secrets.randbelow(CURVE.order) for _ in values]
    with parexp.FixedPoint(CURVE) as g_table, parexp.FixedPoint(CURVE, H) as h_table:
        pairs = zip(
            g_table.scalar_mult_batch(values), h_table.scalar_mult_batch(blinds), strict=True
        )
    return [parexp.point_add(CURVE, *pair) for pair in pairs], blinds


def all_open(commitments, values, blinds):
    """With random weights w, the sum of w (C - vG - rH) is infinity only if every opening holds."""
    weights = [secrets.randbits(128) for _ in commitments]
    value, blind = (
        sum(w * k for w, k in zip(weights, scalars, strict=True)) for scalars in (values, blinds)
    )
    points = [*commitments, parexp.GENERATOR, H]
    return parexp.multi_scalar_mult(CURVE, [*weights, -value, -blind], points) is None


votes = [int(i % 3 == 0) for i in range(300)]
commitments, blinds = commit(votes)
print("The true openings are accepted:", all_open(commitments, votes, blinds))
print("A changed vote is accepted:", all_open(commitments, [0, *votes[1:]], blinds))

# Commitments add up, so the tally opens without showing any single vote.
tally = parexp.multi_scalar_mult(CURVE, [1] * len(commitments), commitments)
print(f"The tally opens to {sum(votes)}:", all_open([tally], [sum(votes)], [sum(blinds)]))

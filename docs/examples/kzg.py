"""KZG commitments (Kate, Zaverucha and Goldberg 2010) on BLS12-381, and an opening of one.

    python kzg.py

A real set-up comes from a ceremony, and nobody knows its secret. The points and the polynomials
are public, so variable time does no harm.
"""

import random

import parexp

CURVE = parexp.get_curve("bls12-381")
R, DEGREE = CURVE.order, 255
rng = random.Random(2010)

secret = rng.randrange(R)
setup = parexp.scalar_mult_batch([(CURVE, pow(secret, i, R)) for i in range(DEGREE + 1)])


def divide(polynomial, z):
    """The quotient by x - z and the value at z. Coefficients run from the constant up."""
    quotient, value = [], 0
    for coefficient in reversed(polynomial):
        quotient.append(value)
        value = (value * z + coefficient) % R
    return quotient[::-1], value


def holds(commitment, z, value, proof):
    """C - value G = (secret - z) proof. A verifier tests this by a pairing, without the secret."""
    points = [commitment, parexp.GENERATOR, proof]
    return parexp.multi_scalar_mult(CURVE, [1, -value, z - secret], points) is None


polynomials = [[rng.randrange(R) for _ in setup] for _ in range(8)]
with parexp.PreparedPoints(CURVE, setup, subgroup="check") as prepared:
    commitments = prepared.multi_scalar_mult_batch(polynomials)
    quotient, value = divide(polynomials[0], 42)
    proof = prepared.multi_scalar_mult(quotient)

print("the opening holds:", holds(commitments[0], 42, value, proof))
print("a wrong value holds:", holds(commitments[0], 42, value + 1, proof))

"""Elliptic-curve ElGamal, the application in Arruda (2014), in a plain script without MPI.

    python elgamal.py

parexp is variable-time: this shows the calls, and is not for real secrets.
"""

import secrets

import parexp

CURVE = parexp.get_curve("secp256r1")


def random_scalar():
    return 1 + secrets.randbelow(CURVE.order - 1)


def encode(message):
    """Koblitz's method: x is the message and one more byte, chosen so that x is on the curve."""
    p = CURVE.modulus
    for last in range(256):
        x = int.from_bytes(message + bytes([last]), "big")
        square = (x**3 + CURVE.a * x + CURVE.b) % p
        y = parexp.powmod(square, (p + 1) // 4, p)  # a square root, as p = 3 mod 4
        if x < p and y * y % p == square:
            return x, y
    raise ValueError("the message does not fit a point; keep it under 31 bytes")


def decode(point):
    return point[0].to_bytes(32, "big")[:-1].lstrip(b"\0")


def encrypt(public, message):
    k = random_scalar()
    hint, mask = parexp.scalar_mult_batch([(CURVE, k), (CURVE, k, public)])
    return hint, parexp.point_add(CURVE, encode(message), mask)


def decrypt(private, ciphertext):
    hint, masked = ciphertext
    return decode(parexp.point_add(CURVE, masked, parexp.scalar_mult(CURVE, -private, hint)))


private = random_scalar()
public = parexp.scalar_mult(CURVE, private)
ciphertext = encrypt(public, b"meet at the cluster")
print(decrypt(private, ciphertext).decode())

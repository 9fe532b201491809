"""Verifies many ECDSA signatures at once. Each needs one short sum, u G + v Q.

    python ecdsa.py

Verification uses only public data, so variable time does no harm. The signing here only makes
something to verify: do not sign with real keys in this way.
"""

import hashlib
import secrets

import parexp

CURVE = parexp.get_curve("P-256")
N = CURVE.order


def digest(message):
    return int.from_bytes(hashlib.sha256(message).digest(), "big")


def verify(signed):
    """A verdict for each (message, public key, r, s)."""
    requests = []
    for message, key, r, s in signed:
        w = pow(s, -1, N) if 0 < r < N and 0 < s < N and key is not None else 0
        requests.append(([digest(message) * w % N, r * w % N], [parexp.GENERATOR, key]))
    points = parexp.multi_scalar_mult_batch(CURVE, requests)
    pairs = zip(points, signed, strict=True)
    return [point is not None and point[0] % N == r for point, (_, _, r, _) in pairs]


def sign(message):
    secret, nonce = (1 + secrets.randbelow(N - 1) for _ in range(2))
    r = parexp.scalar_mult(CURVE, nonce)[0] % N
    s = (digest(message) + r * secret) * pow(nonce, -1, N) % N
    return message, parexp.scalar_mult(CURVE, secret), r, s


signed = [sign(b"payment %d" % number) for number in range(1000)]
signed[7] = (b"a forged payment", *signed[7][1:])
print("Refused:", [number for number, valid in enumerate(verify(signed)) if not valid])

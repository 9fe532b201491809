"""Paillier (1999) on a batch: encrypt a vector, weigh it without decrypting, and decrypt.

    python paillier.py

parexp is variable-time: this shows the calls, and is not for real secrets.
"""

import math
import secrets

import parexp

PRIME_BITS = 1024
SMALL_PRIMES = math.prod(n for n in range(3, 2000, 2) if all(n % d for d in range(3, n, 2)))


def random_prime():
    """Fermat's test on a batch of candidates, each with its own modulus."""
    while True:
        drawn = (secrets.randbits(PRIME_BITS) | 3 << (PRIME_BITS - 2) | 1 for _ in range(200))
        candidates = [n for n in drawn if math.gcd(n, SMALL_PRIMES) == 1]
        powers = parexp.powmod_batch([(2, n - 1, n) for n in candidates])
        for n, power in zip(candidates, powers, strict=True):
            if power == 1:
                return n


def encrypt(n, messages):
    """(1 + n)^m r^n mod n². One call takes all the r^n, so that they share the vector lanes."""
    masks = parexp.powmod_batch([(1 + secrets.randbelow(n - 1), n, n * n) for _ in messages])
    return [(1 + m * n) * mask % (n * n) for m, mask in zip(messages, masks, strict=True)]


def dot_product(n, ciphertexts, weights):
    """A product of powers of the ciphertexts encrypts the weighted sum of their messages."""
    return parexp.multi_powmod(ciphertexts, weights, n * n)


def decrypt_modulo(p, q, ciphertexts):
    """Modulo p², c^(p - 1) is 1 - mqp: the mask is gone, and m mod p is left."""
    powers = parexp.powmod_batch([(c, p - 1, p * p) for c in ciphertexts])
    inverse = pow(-q, -1, p)
    return [(power - 1) // p * inverse % p for power in powers]


def decrypt(p, q, ciphertexts):
    """The key's owner decrypts modulo each prime, and joins the two by CRT."""
    n, inverse = p * q, pow(q, -1, p)
    halves = zip(decrypt_modulo(p, q, ciphertexts), decrypt_modulo(q, p, ciphertexts), strict=True)
    residues = [b + q * ((a - b) * inverse % p) for a, b in halves]
    return [m - n if m > n // 2 else m for m in residues]  # the upper half stands for negatives


p, q = random_prime(), random_prime()
readings = list(range(1, 33))
weights = [(-1) ** i * 100 * i for i in readings]

ciphertexts = encrypt(p * q, readings)
encrypted_total = dot_product(p * q, ciphertexts, weights)
*decrypted, total = decrypt(p, q, [*ciphertexts, encrypted_total])

assert decrypted == readings
print(f"The weighted sum of {len(readings)} encrypted readings is {total}")

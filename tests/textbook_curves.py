"""Affine curve arithmetic on Python's integers, independent of the engine. None is infinity."""

from dataclasses import dataclass


@dataclass
class Curve:
    modulus: int
    a: int
    b: int

    def multiply(self, k, point):
        if k < 0:
            return self.multiply(-k, self.negate(point))
        total = None
        while k:
            if k & 1:
                total = self.add(total, point)
            point, k = self.add(point, point), k >> 1
        return total

    def add(self, p, q):
        if p is None or q is None:
            return p or q
        return None if p == self.negate(q) else self.chord(*p, *q)


class PrimeCurve(Curve):
    """y^2 = x^3 + ax + b."""

    def contains(self, x, y):
        return (y * y - x**3 - self.a * x - self.b) % self.modulus == 0

    def negate(self, point):
        return point and (point[0], -point[1] % self.modulus)

    def chord(self, x1, y1, x2, y2):
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, self.modulus)
        x = (slope * slope - x1 - x2) % self.modulus
        return x, (slope * (x1 - x) - y1) % self.modulus


class BinaryCurve(Curve):
    """y^2 + xy = x^3 + ax^2 + b."""

    def times(self, a, b):
        product = 0
        while b:
            product ^= a * (b & 1)
            a, b = min(a << 1, a << 1 ^ self.modulus), b >> 1
        return product

    def over(self, a, b):
        rest, factor = self.modulus, 0
        while b != 1:
            if b & 1:
                if b < rest:
                    a, b, factor, rest = factor, rest, a, b
                a, b = a ^ factor, b ^ rest
            a, b = (a ^ self.modulus * (a & 1)) >> 1, b >> 1
        return a

    def contains(self, x, y):
        return self.times(y, x ^ y) == self.times(self.times(x, x), x ^ self.a) ^ self.b

    def negate(self, point):
        return point and (point[0], point[0] ^ point[1])

    def chord(self, x1, y1, x2, y2):
        slope = x1 ^ self.over(y1, x1) if x1 == x2 else self.over(y1 ^ y2, x1 ^ x2)
        x = self.times(slope, slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x, self.times(slope, x1 ^ x) ^ x ^ y1


def shown(point):
    """As the engine prints it."""
    return "infinity" if point is None else f"{point[0]:#x},{point[1]:#x}"


def parsed(line):
    return None if line == "infinity" else tuple(int(part, 16) for part in line.split(","))


_Z = -0xD201000000010000
_U = 4965661367192848881
BLS12_381 = PrimeCurve((_Z - 1) ** 2 * (_Z**4 - _Z**2 + 1) // 3 + _Z, 0, 4)
BN254 = PrimeCurve(36 * _U**4 + 36 * _U**3 + 24 * _U**2 + 6 * _U + 1, 0, 3)
BLS_GENERATOR = (
    0x17F1D3A73197D7942695638C4FA9AC0FC3688C4F9774B905A14E3A3F171BAC586C55E83FF97A1AEFFB3AF00ADB22C6BB,
    0x8B3F481E3AAA0F1A09E30ED741D8AE4FCF5E095D5D00AF600DB18CB2C04B3EDD03CC744A2888AE40CAA232946C5E7E1,
)


def encodings(curve, point):
    """A point of BLS12-381 or BN254 in each of its forms, in hexadecimal."""
    x, y = point or (0, 0)
    n = 96 if curve == BLS12_381 else 64
    short = f"0{2 + y % 2}{x:0{n}x}" if point else "00"
    forms = {"sec1": f"04{x:0{n}x}{y:0{n}x}" if point else "00"}
    if curve == BN254:
        return forms | {"compressed": short, "evm": f"{x:064x}{y:064x}"}
    flags = 0b110 if point is None else 0b101 if 2 * y > curve.modulus else 0b100
    return forms | {
        "compressed": f"{flags << 381 | x:096x}",
        "evm": f"{x:0128x}{y:0128x}",
        "uncompressed": f"{x if point else 1 << 382:096x}{y:096x}",
        "compressed sec1": short,
    }

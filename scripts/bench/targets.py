"""The speeds that parexp aims at on a processor with IFMA, each as a ratio in one row."""

from dataclasses import dataclass

from ratios import ONE_CORE, OTHER_BUILD, SHAPES, THIS_BUILD, Race

from parexp.stats.intervals import Estimate

RELEASE, RELEASE_ON_TWO = "version 0.1.0", "version 0.1.0, both on two cores"
LIBRARY, SPEEDUP = "the fastest library", "our one core"


@dataclass(frozen=True)
class Target:
    """`over` is one of the four names above, or the start of the names of some entries."""

    row: str
    over: str
    least: float

    def ratio(self, race: Race) -> Estimate | None:
        """None if the race lacks what the target is against."""
        ours, theirs = (
            [ONE_CORE],
            [name for name in race.seconds.columns if name.startswith(self.over)],
        )
        if self.over == SPEEDUP:
            ours, theirs = race.wide_shapes, [ONE_CORE]
        elif self.over == LIBRARY:
            theirs = [race.rival] if race.rival else []
        elif self.over in (RELEASE, RELEASE_ON_TWO) and not theirs:
            shapes = SHAPES[:1] if self.over == RELEASE else SHAPES[1:]
            ours, theirs = ([f"{b}, {s}" for s in shapes] for b in (THIS_BUILD, OTHER_BUILD))
        theirs, ours = ([name for name in side if name in race.seconds] for side in (theirs, ours))
        if not (theirs and ours):
            return None
        return race.ratio(min(theirs, key=race.median), min(ours, key=race.median))


TARGETS = (
    Target("modexp-256", LIBRARY, 1.6),
    Target("modexp-512", LIBRARY, 1.6),
    Target("modexp-8192", RELEASE, 1.6),
    Target("modexp-8192", SPEEDUP, 1),
    Target("modexp-16384", RELEASE, 3.2),
    Target("modexp-65536", RELEASE, 3.2),
    Target("modexp-65536", SPEEDUP, 1.3),
    Target("modexp-262144", RELEASE, 3),
    Target("modexp-262144", SPEEDUP, 1.7),
    Target("modexp-1000000", RELEASE, 2.2),
    Target("modexp-1000000", SPEEDUP, 1.7),
    Target("special-65536", RELEASE, 10),
    Target("special-1000000", RELEASE, 7.5),
    Target("rsa-2048", "openssl", 2),
    Target("rsa-2048", RELEASE_ON_TWO, 1),
    Target("batch-1024", "crypto_mb", 1.6),
    Target("batch-1024", SPEEDUP, 1.9),
    Target("kp-P-256", LIBRARY, 1.6),
    Target("kp-BLS12-381", RELEASE, 2.9),
    Target("batch-BLS12-381", RELEASE, 1.5),
    Target("batch-secp256k1", RELEASE, 1.3),
    Target("batch-BN254", RELEASE, 1.3),
    Target("sum-local", SPEEDUP, 1.85),
    Target("prepared-simulated", SPEEDUP, 24),
    Target("local-simulated", SPEEDUP, 48),
    Target("python-prepared", RELEASE, 1.7),
    Target("python-ecdsa", "our single calls", 4),
    Target("python-words", "gmpy2", 4),
    Target("python-64", "gmpy2", 0.8),
)
AGAINST_RELEASE = {target.row for target in TARGETS if target.over.startswith(RELEASE)}

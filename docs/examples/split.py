"""Lara's partition as a split: parts of equal cost, added up in a tree (Lara et al. 2012).

parexp-mpi count modexp --bits 2048 --recoding binary --schedule balanced --contender split.py
mpirun -n 4 python split.py
"""


def split(s):
    ratio = s.density * s.phi / (1 + s.density * s.phi)  # of a part's length to the one below it
    ends = (s.bits * (1 - ratio**i) / (1 - ratio**s.ranks) for i in range(s.ranks + 1))
    cuts = sorted({int(end + 0.5) for end in ends}, reverse=True)
    parts = len(cuts) - 1
    if s.rank >= parts:
        return None
    high, low = cuts[s.rank], cuts[s.rank + 1]  # rank 0 starts first, so it takes the top part
    total = s.multiply(s.base, low, high, shift=low)
    step = 1
    while s.rank + step < parts and not s.rank & step:
        total = s.add(total, s.receive(s.rank + step))
        step *= 2
    if s.rank > 0:
        s.send(total, s.rank & (s.rank - 1))
    return total


if __name__ == "__main__":
    from mpi4py import MPI

    import parexp

    power = parexp.run_split(split, MPI.COMM_WORLD, 2**127 - 2, 3, modulus=2**127 - 1)
    point = parexp.run_split(split, MPI.COMM_WORLD, 3**160, curve="P-256")
    if MPI.COMM_WORLD.rank == 0:
        print(power, point)

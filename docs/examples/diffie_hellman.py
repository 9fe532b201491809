"""A Diffie-Hellman key exchange, with each exponentiation split across the ranks.

    mpirun -n 2 python diffie_hellman.py

parexp is variable-time: this shows the calls, and is not for real secrets.
"""

import secrets

from mpi4py import MPI

import parexp

# The 2048-bit group of RFC 3526.
G = 2
P = int(
    "FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74"
    "020BBEA63B139B22514A08798E3404DDEF9519B3CD3A431B302B0A6DF25F1437"
    "4FE1356D6D51C245E485B576625E7EC6F44C42E9A637ED6B0BFF5CB6F406B7ED"
    "EE386BFB5A899FA5AE9F24117C4B1FE649286651ECE45B3DC2007CB8A163BF05"
    "98DA48361C55D39A69163FA8FD24CF5F83655D23DCA3AD961C62F356208552BB"
    "9ED529077096966D670C354E4ABC9804F1746C08CA18217C32905E462E36CE3B"
    "E39E772C180E86039B2783A2EC07A28FB5C55DF06F4C52C9DE2BCBF695581718"
    "3995497CEA956AE515D2261898FA051015728E5A8AACAA68FFFFFFFFFFFFFFFF",
    16,
)

comm = MPI.COMM_WORLD
# Every rank passes the same numbers, so they take rank 0's secrets.
alice, bob = comm.bcast([2 + secrets.randbelow(P - 3) for _ in range(2)])

alice_public, bob_public = parexp.powmod_batch([(G, alice, P), (G, bob, P)], comm)
alice_key = parexp.powmod(bob_public, alice, P, comm)
bob_key = parexp.powmod(alice_public, bob, P, comm)

assert alice_key == bob_key == pow(G, alice * bob, P)
if comm.rank == 0:
    print(f"Alice and Bob agree on a key that ends in {alice_key % 2**64:016x}")

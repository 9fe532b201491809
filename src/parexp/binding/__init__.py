"""The C library from Python: alone, or collectively over an mpi4py communicator."""

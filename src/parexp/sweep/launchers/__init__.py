"""The three ways to start a task: local mpirun, Slurm and the simulator."""

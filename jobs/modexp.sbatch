#!/usr/bin/env bash
# Modular exponentiation on 1 to all of the job's ranks.
# Submit it from the checkout, set PAREXP_HOME, or have an installed parexp-mpi on the PATH.
# Flags after its name replace those below:
#
#   sbatch --nodes=2 --ntasks-per-node=16 jobs/modexp.sbatch --bits 8192
#
#SBATCH --job-name=parexp-modexp
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --threads-per-core=1
#SBATCH --distribution=block:block
#SBATCH --exclusive
#SBATCH --time=20
#SBATCH --signal=B:USR1@120

home=${PAREXP_HOME:-.}
[[ -e $home/jobs/lib/launch.sh ]] || home=$(dirname "$(command -v parexp-mpi)")/../share/parexp
# shellcheck source=jobs/lib/launch.sh
source "$home/jobs/lib/launch.sh" || exit 1

bench modexp \
    --bits 1024,2048,4096 \
    --ranks "1..$(job_tasks)" \
    --out "results/modexp-$SLURM_JOB_ID" \
    -- "$@"

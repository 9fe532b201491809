#!/usr/bin/env bash
# Elliptic-curve kP on 1 to all of the job's ranks.
# Submit it from the checkout, set PAREXP_HOME, or have an installed parexp-mpi on the PATH.
# Flags after its name replace those below:
#
#   sbatch --ntasks-per-node=8 jobs/kp.sbatch --curve sect283k1 --batch 1,8
#
#SBATCH --job-name=parexp-kp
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

bench kp \
    --curve secp256r1,secp384r1,sect163k1 \
    --ranks "1..$(job_tasks)" \
    --out "results/kp-$SLURM_JOB_ID" \
    -- "$@"

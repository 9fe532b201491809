#!/usr/bin/env bash
# One modular product on 1 to all of the job's threads.
# Submit it from the checkout, set PAREXP_HOME, or have an installed parexp-mpi on the PATH.
# Flags after its name replace those below:
#
#   sbatch --cpus-per-task=8 jobs/modmul.sbatch --bits 16384
#
#SBATCH --job-name=parexp-modmul
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --threads-per-core=1
#SBATCH --distribution=block:block
#SBATCH --exclusive
#SBATCH --time=20
#SBATCH --signal=B:USR1@120

home=${PAREXP_HOME:-.}
[[ -e $home/jobs/lib/launch.sh ]] || home=$(dirname "$(command -v parexp-mpi)")/../share/parexp
# shellcheck source=jobs/lib/launch.sh
source "$home/jobs/lib/launch.sh" || exit 1

bench modmul \
    --bits 1024,4096,16384 \
    --kernel montgomery,parallel-montgomery,bipartite,tripartite,multipartite-v1,multipartite-v2 \
    --threads "1..$SLURM_CPUS_PER_TASK" \
    --out "results/modmul-$SLURM_JOB_ID" \
    -- "$@"

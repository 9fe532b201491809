#!/usr/bin/env bash
# Surveys every core of the job's nodes, and the links between them. Submit it from the checkout:
#
#   sbatch --nodes=200 jobs/nodes.sbatch [DIR [FLAG...]]
#   parexp fleet DIR
#
# DIR defaults to results/nodes-JOB. The flags go to `parexp-mpi nodes`; --seconds defaults to 60.
# From elsewhere, set PAREXP_HOME to the checkout. PAREXP_LAUNCHER replaces the srun command.
#SBATCH --job-name=parexp-nodes
#SBATCH --exclusive
#SBATCH --time=10
#SBATCH --signal=B:USR1@60
set -euo pipefail
# shellcheck source=jobs/lib/launch.sh
source "${PAREXP_HOME:-.}/jobs/lib/launch.sh"

out=results/nodes-$SLURM_JOB_ID
if [[ $# -gt 0 && $1 != -* ]]; then
    out=$1
    shift
fi
[[ " $* " == *" --seconds"[\ =]* ]] || set -- --seconds 60 "$@"

# A node that is listed here and never reports gets the verdict "not tested".
mkdir -p "$out"
echo "$SLURM_JOB_NODELIST" >>"$out/expected.txt"

physical_cores() {
    sinfo --all --noheader --Node --nodes="$SLURM_JOB_NODELIST" --format='%N %X %Y' |
        sort -u | awk '{ total += $2 * $3 } END { print total }'
}

ranks=${SLURM_NTASKS:-$(physical_cores)}
: "${PAREXP_LAUNCHER:=srun --mpi=pmix --kill-on-bad-exit=1 --hint=nomultithread --ntasks=$ranks}"
run_engine nodes --out "$out" "$@"

#!/usr/bin/env bash
# Surveys every core of the job's nodes, and the links between them. Submit it from the checkout:
#
#   sbatch --nodes=200 jobs/nodes.sbatch [DIR [FLAG...]]
#   parexp fleet DIR
#
# DIR defaults to results/nodes-JOB. The flags go to `parexp-mpi nodes`; --seconds defaults to 60.
# From elsewhere, set PAREXP_HOME to the checkout. PAREXP_LAUNCHER replaces the srun command.
#SBATCH --job-name=parexp-nodes
#SBATCH --distribution=block:block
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

# The physical cores of the job's nodes, without those that Slurm reserves for the system.
usable_cores() {
    scontrol --all --oneliner show node "$SLURM_JOB_NODELIST" | awk '/^NodeName=/ {
        split("", node)
        for (i = NF; i > 0; i--) if (split($i, pair, "=") == 2) node[pair[1]] = pair[2]
        cores = node["Sockets"] * node["CoresPerSocket"]
        if ("CPUEfctv" in node) total += int(cores * node["CPUEfctv"] / node["CPUTot"])
        else total += cores - node["CoreSpecCount"]
    } END { print total }'
}

# Unless sbatch was given a number of tasks, the job has one for each hardware thread.
forget_outer_job
ranks=$(job_tasks)
if [[ -z ${SLURM_NTASKS:-} ]]; then
    cores=$(usable_cores)
    ranks=$((cores < ranks ? cores : ranks))
fi
: "${PAREXP_LAUNCHER:=srun --mpi=${PAREXP_MPI:-pmix} --kill-on-bad-exit=1 --hint=nomultithread --ntasks=$ranks}"
run_engine nodes --out "$out" "$@"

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
home=${PAREXP_HOME:-.}
[[ -e $home/jobs/lib/launch.sh ]] || home=$(dirname "$(command -v parexp-mpi)")/../share/parexp
# shellcheck source=jobs/lib/launch.sh
source "$home/jobs/lib/launch.sh"

out=results/nodes-$SLURM_JOB_ID
if [[ $# -gt 0 && $1 != -* ]]; then
    out=$1
    shift
fi
[[ " $* " == *" --seconds"[\ =]* ]] || set -- --seconds 60 "$@"

# A node that is listed here and never reports gets the verdict "not tested".
mkdir -p "$out"
echo "$SLURM_JOB_NODELIST" >>"$out/expected.txt"

# Prints the physical cores of the job's nodes, without those that Slurm reserves for the system, and
# the most that it reserves on one node.
count_cores() {
    scontrol --all --oneliner show node "$SLURM_JOB_NODELIST" | awk '/^NodeName=/ {
        split("", node)
        for (i = NF; i > 0; i--) if (split($i, pair, "=") == 2) node[pair[1]] = pair[2]
        cores = node["Sockets"] * node["CoresPerSocket"]
        if ("CPUEfctv" in node) usable = int(cores * node["CPUEfctv"] / node["CPUTot"])
        else usable = cores - node["CoreSpecCount"]
        total += usable
        if (cores - usable > reserved) reserved = cores - usable
    } END { print total, reserved + 0 }'
}

forget_outer_job
counted=$(count_cores)
read -r cores reserved <<<"$counted"
[[ " $* " == *" --reserved-cores"[\ =]* ]] || set -- --reserved-cores "$reserved" "$@"

# Unless sbatch was given a number of tasks, the job has one for each hardware thread.
ranks=$(job_tasks)
[[ ${SLURM_NTASKS:-} ]] || ranks=$((cores < ranks ? cores : ranks))
: "${PAREXP_LAUNCHER:=srun --mpi=${PAREXP_MPI:-pmix} --kill-on-bad-exit=1 --hint=nomultithread --ntasks=$ranks}"
run_engine nodes --out "$out" "$@"

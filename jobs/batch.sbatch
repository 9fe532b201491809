#!/usr/bin/env bash
# A file job of any length. Shortly before its time limit it stops, requeues itself, and later goes on.
# The words after its name are a command of parexp-mpi, which needs --output:
#
#   sbatch --nodes=8 --ntasks-per-node=32 jobs/batch.sbatch modexp --input rows/ --output answers.txt
#
# Submit it from the checkout, set PAREXP_HOME, or have an installed parexp-mpi on the PATH.
# It gives up after PAREXP_REQUEUES requeues (default 100).
#
#SBATCH --job-name=parexp-batch
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --time=60
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

home=${PAREXP_HOME:-.}
[[ -e $home/jobs/lib/launch.sh ]] || home=$(dirname "$(command -v parexp-mpi)")/../share/parexp
# shellcheck source=jobs/lib/launch.sh
source "$home/jobs/lib/launch.sh" || exit 1

if [[ " $* " != *" --output"[\ =]* ]]; then
    echo "parexp: without --output FILE a job cannot go on. Add it after the script's name" >&2
    exit 2
fi

# Slurm warns of the time limit by USR1, up to three minutes early, and the job then works on until
# half a minute is left. scancel sends TERM, and that job must stay cancelled.
out_of_time=
# shellcheck disable=SC2317 # a trap calls it
stop_in_time() {
    local seconds=0
    if [[ $(squeue --noheader --job "$SLURM_JOB_ID" --format=%L) =~ ^([0-3]):([0-9]+)$ ]]; then
        seconds=$((60 * BASH_REMATCH[1] + 10#${BASH_REMATCH[2]} - 30))
    fi
    px_interrupted=yes
    ({ sleep $((seconds > 0 ? seconds : 0)) && kill -USR2 $$; } &)
}
trap stop_in_time USR1
trap 'out_of_time=yes; ask_to_stop' USR2
trap 'out_of_time=; trap "" USR2; ask_to_stop' TERM

status=0
run_engine "$@" || status=$?
if [[ $status == 5 && $out_of_time ]] && ((${SLURM_RESTART_COUNT:-0} < ${PAREXP_REQUEUES:-100})); then
    echo "parexp: the time limit is near, so job $SLURM_JOB_ID requeues itself" >&2
    scontrol requeue "$SLURM_JOB_ID" && exit 5
fi
[[ $status != 5 ]] || echo "parexp: work remains. Submit the same command to go on" >&2
exit "$status"

# shellcheck shell=bash
# Runs an MPI launcher so that a signal to this shell stops the engine at the end of a round.

px_pid=
px_stopping=
px_interrupted=

# After `sbatch --export=NONE`, srun would hide from the ranks all that the job has loaded or set.
export SLURM_EXPORT_ENV=ALL

# On fewer nodes than TreeWidth, the tree fence of Slurm 22.05 waits for no other node. A rank can
# then send to one that is still in MPI_Init, which crashes Open MPI. The ring fence does wait.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}

# Launchers differ in which signals they pass on and survive, so the engine is asked to stop through
# a file. Where none can be made, USR1 does for srun and for the mpirun of Open MPI and MPICH.
export PAREXP_STOP_FILE=$PWD/.parexp-stop-$HOSTNAME-$$
ask_to_stop() {
    px_stopping=yes
    px_interrupted=yes
    [[ $px_pid ]] || return 0
    true 2>/dev/null >"$PAREXP_STOP_FILE" || kill -USR1 "$px_pid" 2>/dev/null || true
}
trap ask_to_stop USR1 TERM INT HUP

# A shell runs traps only while it waits, so the launcher goes to the background. It gets a process
# group of its own, in which whatever it leaves behind can be found.
start_launcher() {
    rm -f "$PAREXP_STOP_FILE"
    set -m
    "$@" </dev/null &
    px_pid=$!
    set +m
    [[ -z $px_stopping ]] || ask_to_stop
}

# Returns the launcher's exit status, however many signals come in between.
await_launcher() {
    local status
    px_interrupted=yes
    while [[ $px_interrupted ]]; do
        px_interrupted=
        status=0
        wait "$px_pid" 2>/dev/null || status=$?
    done
    kill -KILL -- "-$px_pid" 2>/dev/null || true
    px_pid=
    rm -f "$PAREXP_STOP_FILE"
    return "$status"
}

# Prints the job's number of tasks. SLURM_NTASKS may be another job's, and Slurm 23.02.3 and 23.02.4
# leave it out, but SLURM_TASKS_PER_NODE is always this job's. It reads like 16(x2),8.
job_tasks() {
    local group groups total=0
    IFS=, read -ra groups <<<"${SLURM_TASKS_PER_NODE:-${SLURM_NTASKS:-1}}"
    for group in "${groups[@]}"; do
        [[ $group =~ ^([0-9]+)(\(x([0-9]+)\))?$ ]] || return 1
        total=$((total + BASH_REMATCH[1] * ${BASH_REMATCH[3]:-1}))
    done
    echo "$total"
}

# A job that was submitted from inside another inherits that one's variables, and srun takes them as
# options. This unsets those that cannot be this job's. A step gets the job's memory anyway.
forget_outer_job() {
    local name per_node=${SLURM_TASKS_PER_NODE:-}
    [[ ${SLURM_NTASKS:-} == "$(job_tasks)" ]] || unset SLURM_NTASKS SLURM_NPROCS
    [[ ${SLURM_NTASKS_PER_NODE:-} == "${per_node%%[(,]*}" ]] || unset SLURM_NTASKS_PER_NODE
    [[ ${SRUN_CPUS_PER_TASK:-} == "${SLURM_CPUS_PER_TASK:-}" ]] || unset SRUN_CPUS_PER_TASK
    unset "${!SLURM_MEM_PER_@}" SLURM_TRES_PER_TASK
    [[ ${SLURM_STEP_ID:-} ]] || return 0
    unset "${!SLURM_STEP@}" "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_BIND@}"
    for name in "${!PMI_@}" "${!PMIX_@}"; do
        [[ $name == PMIX_MCA_* || $name == PMIX_*PREFIX ]] || unset "$name"
    done
}

# bench WORKLOAD [FLAG DEFAULT]... -- [ARGUMENT]...: the body of the shipped sbatch scripts.
bench() {
    local arguments=("$1")
    shift
    while [[ $1 != -- ]]; do
        [[ " ${*:3} " == *" $1"[\ =]* ]] || arguments+=("$1" "$2")
        shift 2
    done
    run_engine bench "${arguments[@]}" "${@:2}"
}

# Runs parexp-mpi on the job's allocation. PAREXP_MPI is srun's --mpi, and PAREXP_LAUNCHER replaces
# the whole srun command.
run_engine() {
    local engine=${PAREXP_BUILD:-${PAREXP_HOME:-.}/build}/parexp-mpi
    local threads=${SLURM_CPUS_PER_TASK:-1} launcher status=0
    [[ ${PAREXP_BUILD:-} || ${BASH_SOURCE[0]} != */share/parexp/* ]] || engine=$(command -v parexp-mpi)
    if [[ ! -x $engine ]]; then
        echo "parexp: $engine is missing. Run make before you submit" >&2
        return 1
    fi
    forget_outer_job
    launcher=(srun "--mpi=${PAREXP_MPI:-pmix}" --kill-on-bad-exit=1 --cpu-bind=cores "--cpus-per-task=$threads"
        "--distribution=${SLURM_DISTRIBUTION:-block:block}")
    [[ -z ${PAREXP_LAUNCHER:-} ]] || read -ra launcher <<<"$PAREXP_LAUNCHER"
    start_launcher "${launcher[@]}" "$engine" "$@"
    await_launcher || status=$?
    [[ $status == 0 || $status == 3 || -z $px_stopping ]] || status=5
    return "$status"
}

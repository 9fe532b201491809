# shellcheck shell=bash
# Runs an MPI launcher so that a signal to this shell stops the engine at the end of a round.

px_pid=
px_stopping=
px_interrupted=

# USR1 is the one signal that both mpirun and srun hand to the ranks and then outlive.
ask_to_stop() {
    px_stopping=yes
    px_interrupted=yes
    [[ -z $px_pid ]] || kill -USR1 "$px_pid" 2>/dev/null || true
}
trap ask_to_stop USR1 TERM INT HUP

# A shell runs traps only while it waits, so the launcher goes to the background. It gets a process
# group of its own, in which whatever it leaves behind can be found.
start_launcher() {
    set -m
    "$@" </dev/null &
    px_pid=$!
    set +m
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
    return "$status"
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

# Runs parexp-mpi on the job's allocation. PAREXP_LAUNCHER replaces the srun command.
run_engine() {
    local engine=${PAREXP_BUILD:-${PAREXP_HOME:-.}/build}/parexp-mpi
    local threads=${SLURM_CPUS_PER_TASK:-1} launcher status=0
    if [[ ! -x $engine ]]; then
        echo "parexp: $engine is missing. Run make before you submit" >&2
        return 1
    fi
    launcher=(srun --mpi=pmix --kill-on-bad-exit=1 --cpu-bind=cores "--cpus-per-task=$threads")
    [[ -z ${PAREXP_LAUNCHER:-} ]] || read -ra launcher <<<"$PAREXP_LAUNCHER"
    start_launcher "${launcher[@]}" "$engine" "$@"
    await_launcher || status=$?
    [[ $status == 0 || $status == 3 || -z $px_stopping ]] || status=5
    return "$status"
}

# shellcheck shell=bash
# Measures what `parexp sweep` found missing of a task. Needs launch.sh, and neither Python nor a
# lock: each attempt has a folder of its own, and a requeued job skips what its own attempts did.
#
# The script that sources this sets px_command (launcher and engine), px_timeout and px_job. For each
# task it calls begin_task, then measure_rounds for each gap and perhaps measure_seconds.
# shellcheck disable=SC2154

px_status=0

# A requeued job appends to its log. `parexp status` looks for causes only after this line.
[[ -z ${SLURM_RESTART_COUNT:-} ]] || echo "Restarted by Slurm" >&2

load_module() {
    # shellcheck source=/dev/null
    type module >/dev/null 2>&1 || source /etc/profile
    if ! module load "$1"; then
        echo "parexp: cannot load the module $1. Check \`modules\` in the site file" >&2
        exit 1
    fi
}

# begin_task FOLDER FIRST_ATTEMPT ARGUMENT...
# Attempts from that number on are this script's own, from before a requeue.
begin_task() {
    local rounds seconds
    px_task=$1 px_attempt=$2 px_arguments=("${@:3}")
    px_own_rounds=0 px_own_seconds=0 px_own_outcome='' px_halted=''
    for (( ; ; px_attempt++)); do
        [[ -d $px_task/attempt-$px_attempt ]] || break
        rounds=0 seconds=0 px_own_outcome=''
        read -r rounds 2>/dev/null <"$px_task/attempt-$px_attempt/progress"
        read -r px_own_outcome _ seconds 2>/dev/null <"$px_task/attempt-$px_attempt/outcome"
        px_own_rounds=$((px_own_rounds + rounds))
        px_own_seconds=$((px_own_seconds + seconds))
    done
}

# measure_rounds FIRST COUNT
measure_rounds() {
    local skipped=$((px_own_rounds < $2 ? px_own_rounds : $2))
    px_own_rounds=$((px_own_rounds - skipped))
    ((skipped == $2)) || run_attempt --rounds $(($2 - skipped)) --first-round $(($1 + skipped))
}

# measure_seconds FIRST SECONDS
measure_seconds() {
    local left=$2 whole=${2%.*}
    [[ $px_own_rounds == 0 || $px_own_outcome != "done" ]] || return 0
    if ((px_own_rounds > 0 && whole > 0)); then
        left=$((whole > px_own_seconds ? whole - px_own_seconds : 1))
    fi
    run_attempt --seconds "$left" --first-round $(($1 + px_own_rounds))
}

# TERM lets the launcher take its ranks down. If it is stuck too, KILL follows.
end_launcher() {
    local tick
    kill -TERM "$px_pid" 2>/dev/null
    for ((tick = 0; tick < 50; tick++)); do
        kill -0 "$px_pid" 2>/dev/null || return 0
        sleep 0.2
    done
    kill -KILL -- "-$px_pid" 2>/dev/null
}
trap 'ask_to_stop; [[ -z $px_pid ]] || end_launcher' USR2

# Ends the launcher once its samples have not grown for px_timeout seconds.
watch_for_hang() {
    local step=$(((px_timeout + 9) / 10)) quiet=0 size seen=
    trap '' USR1 TERM INT HUP
    while ((quiet < px_timeout)); do
        sleep "$step"
        kill -0 "$px_pid" 2>/dev/null || return 0
        size=$(wc -c 2>/dev/null <"$attempt/samples.csv")
        if [[ $size == "$seen" ]]; then quiet=$((quiet + step)); else quiet=0; fi
        seen=$size
    done
    echo "parexp: ended after $px_timeout s without a sample" >>"$attempt/log"
    end_launcher
}

# Runs the engine with the given arguments, and sets status.
launch_watched() {
    local watcher
    status=1
    PAREXP_PROGRESS_FILE=$PWD/$attempt/progress start_launcher "${px_command[@]}" "$@" --out "$attempt" \
        >"$attempt/table.txt" 2>>"$attempt/log" || return
    set -m
    watch_for_hang >/dev/null 2>&1 &
    watcher=$!
    set +m
    disown "$watcher"
    await_launcher
    status=$?
    kill -KILL -- "-$watcher" 2>/dev/null
}

# The manifest decides, because a launcher can exit with 0 after an abort.
outcome_of_launch() {
    if grep -qs '"finished": *true' "$attempt/manifest.json"; then
        echo "done"
    elif grep -qs '^parexp: ended after' "$attempt/log"; then
        echo hung
    elif [[ $status != 3 && ($status == 5 || $px_stopping) ]]; then
        echo stopped
    else
        echo failed
    fi
}

note_status() {
    case $px_status:$1 in
    3:* | 1:5) ;;
    *) px_status=$1 ;;
    esac
}

# Launches the task with these further arguments, unless it has failed or the job is to stop.
run_attempt() {
    local attempt=$px_task/attempt-$px_attempt started=$SECONDS status outcome
    [[ -z $px_halted ]] || return 0
    px_halted=yes
    if [[ $px_stopping ]]; then
        note_status 5
        return
    fi
    if ! { mkdir -p "$px_task" && mkdir "$attempt" && echo "$px_job" >"$attempt/job"; }; then
        echo "parexp: cannot write to $PWD/$px_task. Free some space, or check its permissions" >&2
        note_status 1
        return
    fi
    px_attempt=$((px_attempt + 1))
    launch_watched "${px_arguments[@]}" "$@"
    outcome=$(outcome_of_launch)
    echo "$outcome $status $((SECONDS - started))" >"$attempt/outcome"
    case $outcome in
    "done")
        px_halted=
        (cd "$attempt" && sha256sum manifest.json samples.csv >checksums) 2>/dev/null
        ;;
    stopped) note_status 5 ;;
    *) note_status $((status == 3 ? 3 : 1)) ;;
    esac
}

# shellcheck shell=bash
# Runs what is missing of a sweep's task. Needs launch.sh, and neither Python nor a lock: each
# attempt has a folder of its own, and a requeued job finds its place from the samples alone.
#
# The script that sources this sets px_command (launcher and engine), px_timeout and px_job.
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

# Prints the round after a samples file's last whole one, and how many of its lines are whole.
# The engine writes a round at once, but a kill or a lost node can still cut that write short.
whole_rounds() {
    awk -F, -v newlines="$(wc -l <"$1")" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == "round") column = i; next }
        NR > newlines { cut = 1; exit }
        NR == 2 || $column != last { earlier = rows; rows = 0; last = $column }
        { rows++ }
        END {
            if (!rows) print 0, newlines + 0
            else if (rows < earlier || (cut && !earlier)) print last + 0, newlines - rows
            else print last + 1, newlines + 0
        }' "$1"
}

# Sets next_round and spent (seconds) from a task's earlier attempts, and drops a torn round.
find_place() {
    local samples round lines seconds
    next_round=0 spent=0
    for samples in "$1"/attempt-*/samples.csv; do
        [[ -s $samples ]] || continue
        read -r round lines < <(whole_rounds "$samples") || return 1
        if (($(head -n "$lines" "$samples" | wc -c) != $(wc -c <"$samples"))); then
            head -n "$lines" "$samples" >"$samples.whole" || return 1
            mv "$samples.whole" "$samples" || return 1
        fi
        ((lines > 1)) || continue
        ((round < next_round)) || next_round=$round
        if read -r _ _ seconds 2>/dev/null <"${samples%/*}/outcome"; then
            spent=$((spent + seconds))
        fi
    done
}

# Sets attempt to a new folder. mkdir is atomic, also on NFS.
claim_attempt() {
    local number=1
    mkdir -p "$1" || return 1
    while [[ -e $1/attempt-$number ]]; do
        number=$((number + 1))
    done
    attempt=$1/attempt-$number
    mkdir "$attempt" && echo "$px_job" >"$attempt/job"
}

finished() {
    grep -qs '"finished": *true' "$@"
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
    start_launcher "${px_command[@]}" "$@" --out "$attempt" \
        >"$attempt/table.txt" 2>>"$attempt/log" || return
    [[ -z $px_stopping ]] || ask_to_stop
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
    if finished "$attempt/manifest.json"; then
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

# run_task FOLDER rounds|seconds AMOUNT ARGUMENT...
run_task() {
    local task=$1 unit=$2 left=$3 started=$SECONDS next_round spent attempt status=0 outcome="done"
    shift 3
    finished "$task"/attempt-*/manifest.json && return
    if [[ $px_stopping ]]; then
        note_status 5
        return
    fi
    if ! find_place "$task" || ! claim_attempt "$task"; then
        echo "parexp: cannot write to $PWD/$task. Free some space, or check its permissions" >&2
        note_status 1
        return
    fi
    if [[ $unit == rounds ]]; then
        left=$((left - next_round))
    elif ((spent > 0)); then
        left=$((${left%.*} > spent ? ${left%.*} - spent : 1))
    fi
    if [[ $unit == seconds ]] || ((left > 0)); then
        launch_watched "$@" "--$unit" "$left" --first-round "$next_round"
        outcome=$(outcome_of_launch)
    fi
    echo "$outcome $status $((SECONDS - started))" >"$attempt/outcome"
    case $outcome in
    "done") ;;
    stopped) note_status 5 ;;
    *) note_status $((status == 3 ? 3 : 1)) ;;
    esac
}

# shellcheck shell=bash
# Debian's and Ubuntu's packages: installed as root, or unpacked into .deps/ by anybody.

DEPS=$PWD/.deps
APT_OPTIONS=(-qq -y --no-install-recommends -o DPkg::Lock::Timeout=300)

# sudo may ask for a password only where somebody can answer.
can_become_root() {
    ((EUID == 0)) || { have sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; }
}

as_root() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo -n)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l "$@" </dev/null
}

installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# The packages of Slurm and munge start system daemons. The tests start their own.
apt_install() {
    local daemon new=() status=0
    (($#)) || return 0
    for daemon in slurmd slurmctld munge; do
        installed "$daemon" || new+=("$daemon")
    done
    as_root apt-get install "${APT_OPTIONS[@]}" "$@" >/dev/null || status=$?
    for daemon in "${new[@]}"; do
        installed "$daemon" || continue
        if [[ -d /run/systemd/system ]]; then
            as_root systemctl disable --now "$daemon" || say "could not stop $daemon"
        else
            as_root invoke-rc.d "$daemon" stop >/dev/null 2>&1 || true
            as_root update-rc.d "$daemon" disable >/dev/null 2>&1 || true
        fi
    done
    return "$status"
}

# One package that this release lacks must not cost the others.
apt_install_optional() {
    local package
    apt_install "$@" 2>/dev/null && return
    for package in "$@"; do
        apt_install "$package" || true
    done
}

# apt-get with lists of its own, which needs no root.
own_apt() {
    local options=(-o "Dir::State::Lists=$DEPS/apt/lists" -o "Dir::Cache=$DEPS/apt" -o Debug::NoLocking=1)
    if [[ ! -e $DEPS/apt/refreshed ]]; then
        mkdir -p "$DEPS/apt/lists/partial" "$DEPS/apt/archives/partial"
        apt-get -qq "${options[@]}" update >/dev/null 2>&1 || return
        touch "$DEPS/apt/refreshed"
    fi
    apt-get "${options[@]}" "$@" </dev/null
}

# Unpacks packages, and those of their dependencies that the system lacks.
unpack() {
    local archive status=0
    own_apt install "${APT_OPTIONS[@]}" --download-only --reinstall "$@" >/dev/null || status=$?
    for archive in "$DEPS"/apt/archives/*.deb; do
        [[ -e $archive ]] && dpkg-deb -x "$archive" "$DEPS" && rm "$archive"
    done
    ((status == 0)) || rm -f "$DEPS/apt/refreshed"
    return "$status"
}

# Adds a line to the file that the Makefile reads first.
configure() {
    mkdir -p "$DEPS"
    grep -qsxF -- "$1" "$DEPS/config.mk" || echo "$1" >>"$DEPS/config.mk"
}

unpack_libraries() {
    local triplet link includes libraries
    unpack "$@" || return
    triplet=$(cc -print-multiarch)
    # A link such as libgmp.so may be meant for a library that the system has already.
    for link in "$DEPS/usr/lib/$triplet"/*.so; do
        [[ -e $link ]] || ln -sf "/usr/lib/$triplet/$(basename "$(readlink "$link")")" "$link"
    done
    includes="-I$DEPS/usr/include -I$DEPS/usr/include/$triplet"
    libraries="-L$DEPS/usr/lib/$triplet -Wl,-rpath,$DEPS/usr/lib/$triplet"
    configure "DEPS_CPPFLAGS := $includes"
    configure "DEPS_LDFLAGS := $libraries"
    CPPFLAGS="${CPPFLAGS:-} $includes" LDFLAGS="${LDFLAGS:-} $libraries"
}

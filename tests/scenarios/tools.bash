#!/bin/bash
# What every script sources. It starts in an empty folder, with BLOCKPROF and PRELOAD set.
set -u
faults=0

# Sources that more than one script builds.
export PROGRAMS=${BASH_SOURCE[0]%/*}/programs

fault() {
    echo "$*"
    faults=1
}

finish() { exit "$faults"; }

# Skips the script unless each argument is a command or a file.
needs() {
    local missing
    for missing; do
        type -P "$missing" >/dev/null || [[ -e $missing ]] && continue
        printf %s "$missing"
        exit 77
    done
}

# These two compile for Debian's runtime, and for libdispatch with Swift's.
c() { "${BLOCKS_CC:-clang}" -w -O2 -g -fblocks -pthread "$@" -lBlocksRuntime || exit 1; }

c_dispatch() {
    local libraries=$LIBDISPATCH_PREFIX/lib
    c "$@" -I"$LIBDISPATCH_PREFIX/include" -L"$libraries" -Wl,-rpath,"$libraries" -ldispatch
}

swift_build() { swiftc -suppress-warnings -O -g -module-name App "$@" || exit 1; }

# exits STATUS_PATTERN LABEL COMMAND...: the output goes to the file `out`, for the next two.
exits() {
    local wanted=$1 label=$2 status=0
    shift 2
    "$@" >out 2>&1 || status=$?
    [[ $status =~ ^($wanted)$ ]] || fault "$label: status $status, not $wanted"$'\n'"$(tail -n 5 out)"
}

says() { grep -Eq -- "$1" out || fault "/$1/ is missing from:"$'\n'"$(cat out)"; }
never() { ! grep -E -- "$1" out || fault "/$1/ should not be there"; }

# fact PROFILE JQ_FILTER
fact() { "$BLOCKPROF" report --format json "$1" | jq -r "$2"; }

# Waits up to ten seconds for a file to have something in it.
await() {
    local tries=1000
    until [[ -s $1 ]] || ((--tries == 0)); do sleep 0.01; done
    ((tries)) || fault "$1 stayed empty"
}

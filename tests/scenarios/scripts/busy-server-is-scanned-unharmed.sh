# Scans of a busy, correct server find no error and leave it running, profiled or not, even if the scanner is
# killed while it holds the server. SCANS sets how many there are.
. "$SCENARIO_TOOLS"
c_dispatch "$PROGRAMS/busy_server.c" -o server

for how in env "env LD_PRELOAD=$PRELOAD"; do
    rm -f pid
    $how ./server 2>log &
    await pid
    server=$(cat pid)
    for ((scan = 0; scan < ${SCANS:-10}; scan++)); do
        exits 0 "scan $scan after $how" "$BLOCKPROF" leaks "$server"
    done
    says 'sessions\[\*\] -> struct session\.on_close -> block'

    for ((tries = 0; tries < 200; tries++)); do
        "$BLOCKPROF" leaks "$server" >/dev/null 2>&1 &
        until grep -q 'TracerPid:.[1-9]' "/proc/$server/status" || ! kill -0 $! 2>/dev/null; do :; done
        kill -KILL $! 2>/dev/null
        wait $! 2>/dev/null
        [[ $? == 137 ]] && break
    done
    ! grep -q '^State:.[tT]' "/proc/$server"/task/*/status || fault "$how: a killed scan left it stopped"
    exits 0 "after a killed scan" "$BLOCKPROF" leaks "$server"
    kill -KILL "$server" || fault "$how: the server died"
    wait "$server" 2>/dev/null
    (($(grep -c . log) <= 1)) || fault "$how: the server noticed: $(head -n 3 log)"
done
finish

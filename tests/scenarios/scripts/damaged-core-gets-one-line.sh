# A core file that is cut short, is not one, or is from another build gets one line that says so. So does a process
# that a debugger already holds.
. "$SCENARIO_TOOLS"
needs gdb gcore
c_dispatch "$PROGRAMS/busy_server.c" -o server

./server 9 2>/dev/null &
server=$!
await pid
gcore -o core $server >/dev/null 2>&1
gdb -q -batch -p $server -ex "shell '$BLOCKPROF' leaks $server >held 2>&1" >/dev/null 2>&1
kill $server
grep -q 'already tracing it; detach' held || fault "a refusal is not explained: $(cat held)"
mv core.$server whole
exits 1 "the whole core" "$BLOCKPROF" leaks --fail-on leak,possible-leak whole
says '9 blocks'

refused() {
    exits 2 "$1" "$BLOCKPROF" leaks "$1"
    says "$2"
    [[ $(wc -l <out) == 1 ]] || fault "$1: more than one line"
}
for size in 100 5000 $(($(stat -c %s whole) / 2)); do
    head -c $size whole >short
    refused short 'truncated|not a core'
done
refused server 'not a core'
refused absent 'No such file'
c_dispatch -O0 "$PROGRAMS/busy_server.c" -o server
refused whole 'not the build'
finish

# A Swift program that has its runtime linked in, as servers are shipped, runs unchanged and gets the
# true verdict while it keeps its symbols. Stripped, it never passes with a cycle.
. "$SCENARIO_TOOLS"
needs swiftc strip

cat >app.swift <<'END'
import Dispatch

final class Reminder {
    var alert: DispatchWorkItem?
    var alerts = 0

    @inline(never) func set(strongly: Bool) {
        if strongly {
            alert = DispatchWorkItem { self.alerts += 1 }
        } else {
            alert = DispatchWorkItem { [weak self] in self?.alerts += 1 }
        }
        alert?.perform()
    }

    deinit { print("freed after \(alerts) alert") }
}

for _ in 0..<10 { Reminder().set(strongly: CommandLine.arguments.contains("cycle")) }
END
swiftc -suppress-warnings -O -g -module-name App -static-stdlib app.swift -o app || exit 1
strip -o stripped app

./app >plain
[[ $(grep -c 'freed after 1 alert' plain) == 10 ]] || fault "on its own it prints: $(cat plain)"
for program in app stripped; do
    "$BLOCKPROF" run -q -o $program.json -- ./$program >profiled
    cmp -s plain profiled || fault "$program, profiled, prints: $(cat profiled)"
done

exits 0 "no cycle" "$BLOCKPROF" check -- ./app
exits 1 "a cycle" "$BLOCKPROF" check -- ./app cycle
says 'error\[retain-cycle\]'
exits 1 "a cycle, after a clean process" "$BLOCKPROF" check -- sh -c './app && ./app cycle'
says 'error\[retain-cycle\]'
exits '1|2' "stripped, a cycle" "$BLOCKPROF" check -- ./stripped cycle
exits '1|2' "stripped, a cycle, after a clean process" \
    "$BLOCKPROF" check -- sh -c './app && ./stripped cycle'
finish

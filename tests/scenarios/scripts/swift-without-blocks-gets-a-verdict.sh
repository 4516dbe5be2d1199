# A Swift program that never copies a block passes the gate when it is clean, and fails it on a cycle.
. "$SCENARIO_TOOLS"
needs swiftc

cat >app.swift <<'END'
final class Button {
    var action: (() -> Void)?
}

@inline(never) func press(forgets: Bool) {
    let button = Button()
    button.action = { print(button.action != nil) }
    button.action?()
    if !forgets { button.action = nil }
}

for _ in 0..<5 { press(forgets: CommandLine.arguments.count > 1) }
END
swift_build app.swift -o app

exits 0 "no cycle" "$BLOCKPROF" check -- ./app
exits 1 "a cycle" "$BLOCKPROF" check -- ./app forgets
says 'app\.swift:7\b'
never 'nothing was profiled'
finish

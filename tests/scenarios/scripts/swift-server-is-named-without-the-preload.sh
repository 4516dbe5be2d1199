# `leaks` names the classes, properties and closures of a Swift server that is not profiled, and keeps the first two
# when it is stripped. A suppression can name the closure.
. "$SCENARIO_TOOLS"
needs swiftc

cat >app.swift <<'END'
import Foundation

final class Connection {
    var onClose: (() -> Void)?
    var isOpen = true
    @inline(never) func accept() { onClose = { self.isOpen = false } }
}

for _ in 0..<20 { Connection().accept() }
try "\(getpid())".write(toFile: "pid", atomically: true, encoding: .utf8)
dispatchMain()
END
swift_build app.swift -o app
strip app -o stripped
echo 'retain-cycle:Connection.accept' >known.supp

for program in stripped app; do
    rm -f pid
    ./$program &
    await pid
    exits 1 $program "$BLOCKPROF" leaks $!
    says '(19|20) Connection objects'
    says '\.onClose'
    [[ $program == app ]] || kill $!
done
says 'app\.swift:6\b'
says 'closure #1 in Connection\.accept'
exits 0 suppressed "$BLOCKPROF" leaks --suppressions known.supp $!
kill $!
finish

// Records are queued far faster than the writer takes them, and most still wait at exit. That is a backlog to point
// out, not a leak.
// expect: clean
// warnings: allowed
import Foundation

let writer = DispatchQueue(label: "writer")
var freed = 0

final class Record: Sendable {
    let payload = [UInt8](repeating: 7, count: 16384)
    func store() { usleep(useconds_t(payload.count) * 2) }
    deinit { freed += 1 }
}

@inline(never) func log(_ record: Record) {
    writer.async { record.store() }
}

for _ in 0..<1500 {
    log(Record())
    usleep(300)
}
print("most are still waiting:", freed < 750)

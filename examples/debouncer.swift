// An editor saves each document a moment after its last change. Closed documents are never freed.
//   swiftc -g examples/debouncer.swift -o debouncer && blockprof check -- ./debouncer
import Dispatch

final class Debouncer {
    var text = [UInt8](repeating: 32, count: 1 << 20)
    var pendingSave: DispatchWorkItem?

    func save(on queue: DispatchQueue) {
        pendingSave?.cancel()
        let item = DispatchWorkItem { print("saved \(self.text.count) bytes") }
        pendingSave = item
        queue.async(execute: item)
    }
}

let queue = DispatchQueue(label: "saves")
for _ in 0..<10 { Debouncer().save(on: queue) }
queue.sync {}

// A lazy property's closure only reads a field, so the optimiser leaves it no line of its own.
// expect: retain-cycle=5
// says: 5 Counter objects
import Dispatch

final class Counter {
    var count = 0
    lazy var read: () -> Int = { self.count } // here
}

@inline(never) func readCounters() {
    for _ in 0..<5 { print(Counter().read()) }
}

readCounters()

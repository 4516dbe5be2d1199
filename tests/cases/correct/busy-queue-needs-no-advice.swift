// A queue is given closures in four ways, and runs every one. Swift has no copy or release to drop, so there is no such
// advice to give.
// expect: clean
import Dispatch

let queue = DispatchQueue(label: "state")
let deinits = DispatchSemaphore(value: 0)

/// How many of `expected` objects are freed within five seconds.
func countFreed(of expected: Int) -> Int {
    let deadline = DispatchTime.now() + 5
    return (0..<expected).filter { _ in deinits.wait(timeout: deadline) == .success }.count
}

final class Statistics {
    var hits = 0

    @inline(never) func bump() { queue.sync { hits += 1 } }
    @inline(never) func post() { queue.async { self.hits += 1 } }
    @inline(never) func hurry() { queue.async(qos: .userInitiated, flags: .barrier) { self.hits += 1 } }
    @inline(never) func submit() { queue.async(execute: DispatchWorkItem { self.hits += 1 }) }

    deinit { deinits.signal() }
}

@inline(never) func measure() -> Int {
    let statistics = Statistics()
    for _ in 0..<20_000 {
        statistics.bump()
        statistics.post()
        statistics.hurry()
        statistics.submit()
    }
    return queue.sync { statistics.hits }
}

print("hits", measure())
print("freed \(countFreed(of: 1)) of 1")

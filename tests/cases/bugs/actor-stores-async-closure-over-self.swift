// Each actor keeps an async closure that captures it.
// expect: retain-cycle=5
// says: 5 Session objects
// says: \.onIdle
import Dispatch

actor Session {
    var onIdle: (@Sendable () async -> Void)?
    var naps = 0

    func nap() { naps += 1 }

    init() async {
        onIdle = { await self.nap() } // here
    }
}

let done = DispatchSemaphore(value: 0)
Task.detached {
    for _ in 0..<5 { _ = await Session() }
    done.signal()
}
done.wait()
print("made")

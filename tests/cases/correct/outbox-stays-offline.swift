// An outbox suspends its queue and never resumes it, so a hundred messages still wait at exit. They are reachable: the
// suspended queue is to be pointed out, but is not a leak.
// expect: clean
// warnings: allowed
import Dispatch

var freed = 0

final class Message: Sendable {
    let number: Int
    init(_ number: Int) { self.number = number }
    deinit { freed += 1 }
}

final class Outbox {
    static let shared = Outbox()
    private let queue = DispatchQueue(label: "outbox")

    func goOffline() { queue.suspend() }

    @inline(never) func send(_ message: Message) {
        queue.async { print("sent", message.number) }
    }
}

Outbox.shared.goOffline()
for number in 0..<100 { Outbox.shared.send(Message(number)) }
print("freed \(freed) of 100")

// Swift workloads, with the usage of main.c.
import Foundation

/// Nothing but `async` and `sync` on one queue.
func loop(_ count: Int) -> Int {
    let queue = DispatchQueue(label: "loop")
    nonisolated(unsafe) var sum = 0 // only the queue touches it
    for i in 1...count {
        queue.async { sum &+= i }
        if i % 64 == 0 || i == count { queue.sync { sum &+= 1 } }
    }
    return sum
}

struct Order: Codable {
    var customer: String
    var prices: [Int]
}

final class Accounts {
    private let queue = DispatchQueue(label: "accounts")
    private var totals: [String: Int] = [:]

    func book(_ order: Order, then reply: @escaping (Int) -> Void) {
        queue.async {
            self.totals[order.customer, default: 0] += order.prices.reduce(0, +)
            reply(self.totals[order.customer]!)
        }
    }

    var sum: Int { queue.sync { totals.values.reduce(0, +) } }
}

/// Each request is decoded on the pool, booked on a serial queue and answered on another, which
/// cancels its time-out.
func service(_ count: Int) -> Int {
    let accounts = Accounts(), replies = DispatchQueue(label: "replies")
    let room = DispatchSemaphore(value: 64), requests = DispatchGroup()
    for i in 0..<count {
        let body = Data(#"{"customer": "c\#(i % 100)", "prices": [\#(i % 7), 20, 300]}"#.utf8)
        let timeout = DispatchWorkItem { print("request \(i) timed out") }
        room.wait()
        requests.enter()
        DispatchQueue.global().async {
            accounts.book(try! JSONDecoder().decode(Order.self, from: body)) { total in
                replies.async {
                    timeout.cancel()
                    _ = try! JSONEncoder().encode(["total": total])
                    room.signal()
                    requests.leave()
                }
            }
        }
    }
    requests.wait()
    return accounts.sum
}

final class Session {
    let history = [Int](repeating: 0, count: 100)
    var onClose: DispatchWorkItem?

    init() { onClose = DispatchWorkItem { [weak self] in print(self?.history.count ?? 0) } }
}

var sessions: [Int: Session] = [:]

/// Keeps `count` sessions of about 1 KiB, says so, and waits for the end of its input.
func pausedHeap(_ count: Int) -> Int {
    for i in 0..<count { sessions[i] = Session() }
    FileHandle.standardOutput.write(Data("ready\n".utf8))
    return readLine()?.count ?? 0
}

let workloads = ["loop": loop, "service": service, "paused_heap": pausedHeap]
print("checksum", workloads[CommandLine.arguments[1]]!(Int(CommandLine.arguments[2])!))

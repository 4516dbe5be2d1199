// An asynchronous operation never says that it has finished, so Foundation's own closure keeps it after its queue
// is gone.
// expect: retain-cycle
// says: Download object
// says: Finish or cancel
// never: Block_release|Block_copy|malloc memory|\$s[0-9A-Za-z]|compiler-generated
import Foundation

final class Download: Operation, @unchecked Sendable {
    let started = DispatchSemaphore(value: 0)
    override var isAsynchronous: Bool { true }
    override func start() { started.signal() }
}

@inline(never) func fetch() {
    let queue = OperationQueue(), download = Download()
    queue.addOperation(download) // here
    download.started.wait()
}

for _ in 0..<10 { fetch() }
Thread.sleep(forTimeInterval: 0.1)

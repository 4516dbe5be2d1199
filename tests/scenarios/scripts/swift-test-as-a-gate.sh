# `blockprof check -- swift test` passes a correct package with an XCTest and a Swift Testing suite,
# its build included. It fails when either suite makes a cycle.
. "$SCENARIO_TOOLS"
needs swiftc swift

mkdir -p Sources/Jobs Tests/JobsTests
cat >Package.swift <<'END'
// swift-tools-version:5.9
import PackageDescription

let package = Package(name: "Jobs", targets: [
    .target(name: "Jobs"),
    .testTarget(name: "JobsTests", dependencies: ["Jobs"]),
])
END
cat >Sources/Jobs/Debouncer.swift <<'END'
import Dispatch

public final class Debouncer {
    let queue = DispatchQueue(label: "saves")
    let holdsItself: Bool
    var pendingSave: DispatchWorkItem?
    var saves = 0

    public init(holdsItself: Bool) { self.holdsItself = holdsItself }

    public func save(then done: @escaping () -> Void) {
        let item = holdsItself
            ? DispatchWorkItem { self.saves += 1; done() }
            : DispatchWorkItem { [weak self] in self?.saves += 1; done() }
        pendingSave = item
        queue.async(execute: item)
    }
}
END
cat >Tests/JobsTests/WithXCTest.swift <<'END'
import Foundation
import Jobs
import XCTest

final class WithXCTest: XCTestCase {
    // XCTest never frees a test, which is no fault of the test's.
    var subject: DispatchWorkItem?

    func testSubjectIsKeptInAProperty() {
        subject = DispatchWorkItem {}
        subject?.perform()
    }

    func testDebouncersSave() {
        let cycle = ProcessInfo.processInfo.environment["CYCLE_IN"] == "xctest"
        for _ in 0..<10 {
            let saved = expectation(description: "saved"), debouncer = Debouncer(holdsItself: cycle)
            debouncer.save { saved.fulfill() }
            withExtendedLifetime(debouncer) { wait(for: [saved], timeout: 60) }
        }
    }

    func testDroppedItemFreesItsCaptures() {
        weak var watched: NSObject?
        do {
            let captured = NSObject()
            watched = captured
            DispatchWorkItem { withExtendedLifetime(captured) {} }.perform()
        }
        XCTAssertNil(watched)
    }

    func testOperationsRunInOrder() {
        let steps = (0..<10).map { expectation(description: "step \($0)") }
        let queue = OperationQueue()
        queue.maxConcurrentOperationCount = 1
        for step in steps { queue.addOperation { step.fulfill() } }
        wait(for: steps, timeout: 60, enforceOrder: true)
        queue.waitUntilAllOperationsAreFinished()
    }
}
END
cat >Tests/JobsTests/WithSwiftTesting.swift <<'END'
import Foundation
import Jobs
import Testing

@Suite struct WithSwiftTesting {
    @Test(arguments: 0..<10) func debouncerSaves(_: Int) async {
        let cycle = ProcessInfo.processInfo.environment["CYCLE_IN"] == "testing"
        let debouncer = Debouncer(holdsItself: cycle)
        await withCheckedContinuation { saved in debouncer.save { saved.resume() } }
        withExtendedLifetime(debouncer) {}
    }

    // Alone, it mostly runs on the thread that then exits, and leaves its pointers on that stack.
    @Test func loneDebouncerSaves() {
        let cycle = ProcessInfo.processInfo.environment["CYCLE_IN"] == "lone", saved = DispatchSemaphore(value: 0)
        let debouncer = Debouncer(holdsItself: cycle)
        debouncer.save { saved.signal() }
        withExtendedLifetime(debouncer) { saved.wait() }
    }

    @Test func cancelledItemDoesNotRun() {
        var ran = false
        let item = DispatchWorkItem { ran = true }
        item.cancel()
        DispatchQueue(label: "cancelled").sync(execute: item)
        #expect(!ran)
    }
}
END

both_suites_passed() {
    says 'Executed 4 tests, with 0 failures'
    says 'Test run with 3 tests.* passed'
}

exits 0 "correct tests" "$BLOCKPROF" check -- swift test
both_suites_passed
never '^(error|warning)\['

for suite in xctest testing; do
    CYCLE_IN=$suite exits 1 "a cycle in $suite" "$BLOCKPROF" check -- swift test --skip-build
    both_suites_passed
    says '^error\[retain-cycle\]: [0-9]+ Debouncer objects'
    says 'closure at Debouncer\.swift:13\b'
    says 'in the test With(XCTest\.testDebouncersSave|SwiftTesting\.debouncerSaves)'
done
CYCLE_IN=lone exits 1 "a lone cycle" "$BLOCKPROF" check -- swift test --skip-build --filter lone
says '1 Debouncer object'
finish

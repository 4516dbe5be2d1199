// Each reader's file handle stores a handler that captures the reader, and runs it from a source.
// expect: abandoned=5
// says: 5 LogReader objects
import Foundation

final class LogReader {
    let pipe = Pipe()
    var chunks = 0

    func start() {
        pipe.fileHandleForReading.readabilityHandler = { _ in self.chunks += 1 } // here
    }
}

@inline(never) func startReaders() {
    for _ in 0..<5 { LogReader().start() }
}

startReaders()
Thread.sleep(forTimeInterval: 0.2)
print("started")

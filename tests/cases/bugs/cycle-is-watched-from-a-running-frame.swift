// An uploader keeps itself through its closure. A frame that is still running has its address, but no reference.
// expect: retain-cycle=1
// says: 1 Uploader object
import Foundation

final class Uploader {
    var onProgress: ((Int) -> Void)?
    var sent = 0

    @inline(never) func start() -> UnsafeMutableRawPointer {
        onProgress = { self.sent += $0 } // here
        return Unmanaged.passUnretained(self).toOpaque()
    }
}

@inline(never) func finish(_ leftover: inout UnsafeMutableRawPointer) {
    print(leftover == UnsafeMutableRawPointer(bitPattern: 8))
    if CommandLine.arguments.count == 1 { exit(0) }
    leftover += 1
}

@inline(never) func upload() {
    var leftover = Uploader().start()
    finish(&leftover)
    print(leftover)
}

upload()

// A job that C code owns for good has a closure over a string, whose spare room has the job's address.
// expect: clean
import Dispatch

final class Job {
    var describe: () -> String = { "" }
}

@inline(never) func startJob() {
    let job = Job()
    let name = String(unsafeUninitializedCapacity: 200) { room in
        room.initialize(repeating: UInt8(ascii: "j"))
        UnsafeMutableRawPointer(room.baseAddress! + 96).storeBytes(of: Unmanaged.passRetained(job), as: Unmanaged<Job>.self)
        return 32
    }
    let count = CommandLine.arguments.count
    job.describe = { "\(name) \(count)" }
    print(job.describe())
}

DispatchQueue.global().sync(execute: DispatchWorkItem(block: startJob))

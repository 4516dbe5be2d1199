// Each poller is held only by its own paused timer's handler. Live malloc memory still has its address.
// expect: retain-cycle=5
// says: 5 Poller objects
import Foundation

final class Poller {
    let timer = DispatchSource.makeTimerSource()
    var polls = 0

    init() {
        timer.setEventHandler { self.polls += 1 } // here
    }
}

let leftovers = UnsafeMutablePointer<UnsafeMutableRawPointer>.allocate(capacity: 5)

@inline(never) func makePollers() {
    for i in 0..<5 { leftovers[i] = Unmanaged.passUnretained(Poller()).toOpaque() }
}

makePollers()
print("made")

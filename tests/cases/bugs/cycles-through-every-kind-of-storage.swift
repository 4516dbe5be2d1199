// Each of these objects keeps a closure over itself: in an inherited property, an array, a dictionary, a struct, an
// enum, an existential and a generic class. Their twins capture weakly or unowned, or removed the closure again.
// expect: retain-cycle=21
// says: InArray\b.*\.handlers
// says: \.inherited
// says: Generic<Int>
// says: Dictionary<String
// never: Weakly|Unowned|Removed|malloc memory|\$s[0-9A-Za-z]|compiler-generated

import Dispatch

typealias Handler = () -> Void
protocol Listener {}
struct Subscription: Listener { var name = ""; var priority = 0; var onEvent: Handler }
enum State { case idle, waiting(Handler), done(String, String) }

class Base { var inherited: Handler?, calls = 0; @inline(never) func note() { calls += 1 } }
final class Derived: Base { func start() { inherited = { self.note() } } } // here
final class InArray: Base { var handlers: [Handler] = []; func start() { handlers.append { self.calls += 2 } } }
final class InTable: Base { var table: [String: Handler] = [:]; func start() { table["a"] = { self.calls += 3 } } }
final class InStruct: Base { var last: Subscription?; func start() { last = Subscription { self.calls += 4 } } }
final class InEnum: Base { var state = State.idle; func start() { state = .waiting { self.calls += 5 } } }
final class InBox: Base { var any: Listener?; func start() { any = Subscription { self.calls += 6 } } }
final class Generic<Value> { var value: Value?, reset: Handler?; func start() { reset = { self.value = nil } } }

final class Weakly: Base { func start() { inherited = { [weak self] in self?.note() } } }
final class Unowned: Base { func start() { inherited = { [unowned self] in self.note() } } }
final class Removed: Base {
    var handlers: [Handler] = []
    func start() { handlers.append { self.note() }; handlers.removeLast() }
}

var kept: [Base] = []

@inline(never) func round() {
    Derived().start(); InArray().start(); InTable().start(); InStruct().start(); InEnum().start(); InBox().start()
    Generic<Int>().start()
    let twins = (Weakly(), Unowned(), Removed())
    twins.0.start(); twins.1.start(); twins.2.start()
    kept.append(twins.2)
}

DispatchQueue(label: "rounds").sync { for _ in 0..<3 { round() } }
print(kept.count)

# Python loads the runtime with ctypes and builds blocks by hand. Its copies and releases are seen.
. "$SCENARIO_TOOLS"
needs python3 jq

cat >program.py <<'END'
import ctypes as c, sys
runtime = c.CDLL("libBlocksRuntime.so.0")
runtime._Block_copy.restype = c.c_void_p
class Block(c.Structure):
    _fields_ = [("isa", c.c_void_p), ("flags", c.c_int), ("reserved", c.c_int), ("invoke", c.c_void_p),
                ("descriptor", c.c_void_p)]
function = c.CFUNCTYPE(None, c.c_void_p)(lambda block: None)
descriptor = (c.c_ulong * 2)(0, c.sizeof(Block))
block = Block(c.addressof(c.c_char.in_dll(runtime, "_NSConcreteStackBlock")), 0, 0,
              c.cast(function, c.c_void_p), c.addressof(descriptor))
for _ in range(50):
    runtime._Block_release(c.c_void_p(runtime._Block_copy(c.byref(block))))
END
exits 0 profiled "$BLOCKPROF" check -o profile.json -- python3 program.py
[[ $(fact profile.json '.totals | "\(.copies) \(.releases)"') == '50 50' ]] || fault "the calls were not counted"
finish

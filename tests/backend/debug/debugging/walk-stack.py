"""A script for gdb: steps through instructions, and checks at each that the callers are those that made the calls."""

import gdb  # type: ignore

STEP_COUNT = 4000


def callers() -> list[int]:
    addresses = []
    frame = gdb.newest_frame()
    while frame := frame.older():
        if frame.newer().type() != gdb.INLINE_FRAME:
            addresses.append(frame.pc())
    return addresses


expected = callers()
for _ in range(STEP_COUNT):
    (instruction,) = gdb.newest_frame().architecture().disassemble(gdb.newest_frame().pc())
    gdb.execute("stepi", to_string=True)
    if "call" in instruction["asm"].split()[:2]:
        expected.insert(0, instruction["addr"] + instruction["length"])
    elif instruction["asm"].startswith("ret"):
        expected.pop(0)
    assert callers() == expected, gdb.execute("backtrace", to_string=True) + instruction["asm"]
print("walked")

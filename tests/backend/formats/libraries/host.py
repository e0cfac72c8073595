"""Loads two copies of the library, the second on a thread that then ends, and calls both from several threads."""

import ctypes
import faulthandler
import sys
from concurrent.futures import ThreadPoolExecutor

faulthandler.enable()
first = ctypes.CDLL("./shapes.so")
with ThreadPoolExecutor(1) as loader:
    second = loader.submit(ctypes.CDLL, "./copy.so").result()

first.greet.restype = ctypes.c_char_p
print(first.add(40, 2), first.greet("Zoë".encode()).decode())
Step = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int32)
print(first.fold(10, Step(lambda total, number: second.add(total, number))), first.fold(10, second.add))
with ThreadPoolExecutor(4) as pool:
    print(set(pool.map(lambda library: (library.churn(10000), library.length_of_null()), [first, second] * 6)))
sys.stdout.flush()
ctypes.string_at(8)

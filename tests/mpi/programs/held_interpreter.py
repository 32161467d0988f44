"""One thread holds the interpreter's lock while it waits for a message that another sends."""

import ctypes
import functools
import operator
import sys
import threading

from mpi4py import MPI

# Calls through PyDLL keep the lock.
plugin, libc = ctypes.PyDLL(sys.argv[1]), ctypes.PyDLL("libc.so.6")
gate = threading.Lock()
gate.acquire()
receiver = threading.Thread(target=lambda: gate.acquire() and plugin.receive_from_self())
receiver.start()
# No Python code runs between these, so the lock changes hands exactly when Send gives it up.
steps = [gate.release, functools.partial(libc.usleep, 50000), functools.partial(MPI.COMM_WORLD.Send, b"", 0)]
list(map(operator.call, steps))  # sender
receiver.join()

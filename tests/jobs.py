"""Work for other processes, which must be able to import it."""

import os
import time
from itertools import count


def countdown(start, watch):
    for epoch in range(1, start + 1):
        watch(epoch, start - epoch)
    return start**2


def endless(watch):
    for epoch in count(1):
        watch(epoch, 1)
        time.sleep(0.02)


def fails(watch):
    raise MemoryError


def dies(watch):
    os._exit(1)

"""delay.py MICROSECONDS TAP TAP: makes two network devices, and hands each one's frames to the other that much later.

It stands in for netem, which the kernels of many containers lack.
"""

import contextlib
import fcntl
import os
import select
import struct
import sys
import time
from collections import deque

TUNSETIFF, IFF_TAP, IFF_NO_PI = 0x400454CA, 0x0002, 0x1000


def opened(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TAP | IFF_NO_PI))
    return device


def relay(delay, one, other):
    under_way = deque()
    while True:
        wait = max(0, under_way[0][0] - time.monotonic()) if under_way else None
        for device in select.select([one, other], [], [], wait)[0]:
            under_way.append((time.monotonic() + delay, one + other - device, os.read(device, 1 << 17)))
        while under_way and under_way[0][0] <= time.monotonic():
            _, device, frame = under_way.popleft()
            with contextlib.suppress(OSError):  # the other end is not up yet
                os.write(device, frame)


relay(float(sys.argv[1]) / 1e6, *map(opened, sys.argv[2:]))

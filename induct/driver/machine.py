"""What this process may use of the machine."""

import math
import mmap
import os
import sys
from pathlib import Path


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_address_space() -> float:
    """The bytes that are left under `ulimit -v`, which counts pages that are never written too."""
    if sys.platform != "linux":
        return math.inf
    import resource

    limit, sizes = resource.getrlimit(resource.RLIMIT_AS)[0], Path("/proc/self/statm")
    if limit == resource.RLIM_INFINITY:
        return math.inf
    return limit - (int(sizes.read_bytes().split()[0]) * mmap.PAGESIZE if sizes.exists() else 0)

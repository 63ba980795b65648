"""Has the kernel cap a running process, so that what is not bounded kills it. Linux only."""

import math

import psutil


def cap(pid, megabytes, cpu_seconds):
    """Both count from what the process has used so far."""
    process = psutil.Process(pid)
    used = process.cpu_times()
    limits = {
        psutil.RLIMIT_DATA: process.memory_info().data + megabytes * 2**20,
        psutil.RLIMIT_CPU: math.ceil(used.user + used.system + cpu_seconds),
    }
    for resource, most in limits.items():
        process.rlimit(resource, (most, process.rlimit(resource)[1]))

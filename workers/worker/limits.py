"""Measures the sandbox against its limits on memory and processes."""

import os
import re

from workers.protocol import Outcome

MAX_PROCESSES = 512

HELD = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB", re.MULTILINE)
OWN_SHARE = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB", re.MULTILINE)


def breach(memory_bytes: int) -> Outcome | None:
    pids = [name for name in os.listdir("/proc") if name.isdigit()]
    if len(pids) > MAX_PROCESSES:
        text = f"The run had more than {MAX_PROCESSES} processes."
        return Outcome(kind="outcome", ending="too_many_processes", text=text)
    held = {pid: _bytes(pid, "status", HELD) for pid in pids}
    if sum(held.values()) <= memory_bytes:
        return None
    # That quick figure counts a page once for each fork that shares it. The exact one is slow,
    # and a process can keep it hidden.
    if sum(_bytes(pid, "smaps_rollup", OWN_SHARE) or held[pid] for pid in pids) <= memory_bytes:
        return None
    text = f"The run used more than {memory_bytes // 2**20} MB of memory."
    return Outcome(kind="outcome", ending="out_of_memory", text=text)


def _bytes(pid: str, file: str, fields: re.Pattern[bytes]) -> int:
    try:
        with open(f"/proc/{pid}/{file}", "rb") as figures:
            return 1024 * sum(map(int, fields.findall(figures.read())))
    except OSError:
        return 0

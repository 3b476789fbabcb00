"""Wall time, CPU time and peak memory of a command together with the processes that it starts."""

import contextlib
import dataclasses
import os
import shlex
import signal
import subprocess
import tempfile
import time

SAMPLE_PERIOD_S = 0.002


class CommandFailed(Exception):
    pass


@dataclasses.dataclass(frozen=True, order=True)
class Timing:
    wall_s: float
    cpu_s: float


@contextlib.contextmanager
def started(command):
    """The command in a session of its own. Raises CommandFailed unless it exits with 0."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            # Ctrl-C does not reach another session.
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        if process.wait() != 0:
            errors.seek(0)
            message = errors.read().decode(errors="replace")
            raise CommandFailed(f"exit {process.returncode} from {shlex.join(words)}\n{message}")


def run(command):
    """Runs the command to its end and returns its Timing."""
    before, start_s = os.times(), time.perf_counter()
    with started(command) as process:
        process.wait()
        wall_s = time.perf_counter() - start_s
    after = os.times()
    user_s = after.children_user - before.children_user
    return Timing(wall_s, user_s + after.children_system - before.children_system)


def session_memory_bytes(session):
    """The resident memory of a session now, or one member's high-water mark if that is more."""
    total_kib = mark_kib = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # the process has just ended
            if os.getsid(int(pid)) != session:
                continue
            with open(f"/proc/{pid}/status", "rb") as status:
                for line in status:
                    if line.startswith(b"VmRSS:"):
                        total_kib += int(line.split()[1])
                    elif line.startswith(b"VmHWM:"):
                        mark_kib = max(mark_kib, int(line.split()[1]))
    return 1024 * max(total_kib, mark_kib)


def peak_rss_bytes(command):
    """Pages that processes share count once for each. Sampling takes time: do not time this run."""
    peak_bytes = 0
    with started(command) as process:
        while process.poll() is None:
            peak_bytes = max(peak_bytes, session_memory_bytes(process.pid))
            time.sleep(SAMPLE_PERIOD_S)
    return peak_bytes

"""Programs on the hosts of tools/lab, and a view of their links."""

import os
import select
import signal
import socket
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

SO_TIMESTAMPNS = 35
ETH_P_ALL = 3


class Failure(Exception):
    """A contestant failed, hung or delivered wrong bytes."""


@dataclass
class Program:
    host: int
    process: subprocess.Popen[bytes]
    log: Path

    def last_line(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines()
        return lines[-1] if lines else ""

    def has_udp_socket(self) -> bool:
        table = Path(f"/proc/{self.process.pid}/net/udp")
        return len(table.read_text().splitlines()) > 1

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(t.read_text().split()[0]) for t in threads) / 1e9


class Hosts:
    """The programs of one run, which share a directory and a time limit."""

    def __init__(self, directory: Path, limit: float) -> None:
        self.directory = directory
        self._limit = limit
        self._deadline = time.monotonic() + limit
        self._programs: list[Program] = []

    def start(self, host: int, command: str) -> Program:
        """Starts a shell command whose standard input stays open."""
        log = self.directory / f"{len(self._programs)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["ip", "netns", "exec", f"h{host}",
                 "bash", "-o", "pipefail", "-c", command],
                cwd=self.directory, stdin=subprocess.PIPE, stdout=output,
                stderr=output, start_new_session=True)
        self._programs.append(Program(host, process, log))
        return self._programs[-1]

    def check(self) -> None:
        """Fails if a program has failed or the time is up."""
        for program in self._programs:
            if status := program.process.poll():
                raise Failure(f"h{program.host} exited with {status}: "
                              f"{program.last_line()}")
        if time.monotonic() > self._deadline:
            raise Failure(f"unfinished after {self._limit:g} s")

    def wait_until_listening(self, programs: list[Program]) -> None:
        for program in programs:
            while program.process.poll() is not None or \
                    not program.has_udp_socket():
                self.check()
                time.sleep(0.01)
        time.sleep(0.1)  # Joining the group follows opening the socket.

    def wait_until_done(self, programs: list[Program]) -> None:
        for program in programs:
            if program.process.poll() is None:
                with os.fdopen(os.pidfd_open(program.process.pid)) as ended:
                    while not select.select([ended], [], [], 0.2)[0]:
                        self.check()
        self.check()

    def close(self) -> None:
        for program in self._programs:
            if program.process.poll() is None:
                os.killpg(program.process.pid, signal.SIGKILL)
            program.process.communicate()


def open_tap() -> socket.socket:
    """Starts to record the frames on h0's link."""
    tap = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    tap.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    tap.bind(("p0", ETH_P_ALL))
    tap.settimeout(0.2)
    return tap


def first_data_time(tap: socket.socket, hosts: Hosts) -> float:
    """When the kernel saw the first large UDP frame, by time.time()."""
    while True:
        try:
            frame, ((_, _, stamp),), _, _ = tap.recvmsg(1000, 64)
            if len(frame) == 1000 and frame[23] == socket.IPPROTO_UDP:
                seconds, nanoseconds = struct.unpack("ll", stamp)
                return float(seconds + nanoseconds / 1e9)
        except TimeoutError:
            pass
        hosts.check()


def bytes_sent_by_h0() -> int:
    """Everything that h0 has put on the wire, Ethernet headers included."""
    for line in Path("/proc/net/dev").read_text().splitlines():
        name, _, counters = line.partition(":")
        if name.strip() == "p0":
            return int(counters.split()[0])
    raise RuntimeError("this is not the lab: it has no port p0")


def narrow_link_to_h1() -> None:
    subprocess.run("tc qdisc replace dev p1 root tbf rate 100mbit burst 16kb "
                   "limit 64kb".split(), check=True)

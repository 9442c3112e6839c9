"""Measurements of tools that copy the file `data` to `hN/data` on each host.

All are timed from outside, and alike: from the first large datagram on the
sender's link to the last change to any copy.
"""

import base64
import filecmp
import random
import time
from collections.abc import Callable
from dataclasses import dataclass

import hosts
from messages import peer_command
from trial import Figures, Trial

LINE_BYTES = 32
NARROW_LINK_BYTES_PER_SECOND = 100e6 / 8
# The kernel stamps files with this clock, which lags by up to a tick.
CLOCK_REALTIME_COARSE = 5


@dataclass(frozen=True)
class Commands:
    send: str
    receive: Callable[[int], str]
    sender_exits: bool = True
    receivers_exit: bool = True


Tool = Callable[[Trial], Commands]


def nakcast(trial: Trial, flags: str = "") -> Commands:
    flags += " --interface eth0"
    return Commands(
        f"nakcast send {flags} --receivers {trial.receivers} data",
        lambda host: f"nakcast recv {flags} --output h{host}/data")


def nakcast_in_pipes(trial: Trial) -> Commands:
    return Commands(
        "cat data | nakcast send --interface eth0 "
        f"--receivers {trial.receivers}",
        lambda host: f"nakcast recv --interface eth0 | cat > h{host}/data")


def nakcast_lines(trial: Trial) -> Commands:
    return Commands(
        nakcast(trial, "--lines").send,
        lambda host: f"nakcast recv --interface eth0 --lines > h{host}/data")


def udpcast(trial: Trial) -> Commands:
    return Commands(
        "udp-sender --nokbd --interface eth0 --nopointopoint --full-duplex "
        f"--min-receivers {trial.receivers} --rexmit-hello-interval 200 "
        f"--slice-size {1024 if trial.loss_permille else 256} --file data",
        lambda host: "udp-receiver --nokbd --interface eth0 --rcvbuf 4m "
        f"--file h{host}/data")


def uftp(_: Trial) -> Commands:
    return Commands(
        "uftp -I eth0 -R -1 -b 1420 -B 4194304 -r 0.01:0.001:1 data",
        lambda host: f"uftpd -d -q -I eth0 -D $PWD/h{host} -B 4194304 "
        "-c 2097152",
        receivers_exit=False)


def zeromq(trial: Trial) -> Commands:
    chunk = 50_000
    flags = f"--size {chunk} --count {trial.payload_bytes // chunk} --file "
    return Commands(
        peer_command("zeromq", trial, 0, flags + "data"),
        lambda host: peer_command("zeromq", trial, host,
                                  flags + f"h{host}/data"),
        sender_exits=False)


class Transfer:
    """Starts the receivers, sends when told to, and checks every copy."""

    def __init__(self, tool: Tool, trial: Trial, data: bytes) -> None:
        self._commands = tool(trial)
        self._hosts = trial.hosts
        self._original = trial.hosts.directory / "data"
        self._original.write_bytes(data)
        self._copies = [trial.hosts.directory / f"h{host}/data"
                        for host in trial.receiver_hosts]
        # A virtual machine is slow to hand out memory for the first time.
        for copy in self._copies:
            copy.parent.mkdir()
            copy.write_bytes(data)
        for copy in self._copies:
            copy.unlink()
        receivers = [self._hosts.start(host, self._commands.receive(host))
                     for host in trial.receiver_hosts]
        self._hosts.wait_until_listening(receivers)
        self._awaited = receivers if self._commands.receivers_exit else []

    def start(self) -> None:
        sender = self._hosts.start(0, self._commands.send)
        if self._commands.sender_exits:
            self._awaited.append(sender)

    def start_and_await_data(self) -> float:
        with hosts.open_tap() as tap:
            self.start()
            return hosts.first_data_time(tap, self._hosts)

    def done(self) -> bool:
        self._hosts.check()
        return all(program.process.poll() == 0 for program in self._awaited)

    def wait(self) -> None:
        self._hosts.wait_until_done(self._awaited)

    def verify(self) -> float:
        """Returns when the last copy was complete, by time.time()."""
        for copy in self._copies:
            if not (copy.exists() and
                    filecmp.cmp(self._original, copy, shallow=False)):
                raise hosts.Failure(f"{copy.parent.name} has a wrong copy")
        return (max(copy.stat().st_ctime for copy in self._copies) +
                time.clock_getres(CLOCK_REALTIME_COARSE))

    def seconds(self) -> float:
        start = self.start_and_await_data()
        self.wait()
        return self.verify() - start


def random_bytes(size: int) -> bytes:
    block = 1_000_000
    return b"".join(random.randbytes(min(block, size - offset))
                    for offset in range(0, size, block))


def file_rate(tool: Tool, trial: Trial) -> Figures:
    transfer = Transfer(tool, trial, random_bytes(trial.payload_bytes))
    return {"MB/s": trial.payload_bytes / transfer.seconds() / 1e6}


def line_rate(trial: Trial) -> Figures:
    count = trial.payload_bytes // LINE_BYTES
    text = base64.b64encode(random_bytes(count * LINE_BYTES * 3 // 4))
    lines = b"".join(text[offset:offset + LINE_BYTES] + b"\n"
                     for offset in range(0, len(text), LINE_BYTES))
    seconds = Transfer(nakcast_lines, trial, lines).seconds()
    return {"million/s": count / seconds / 1e6}


def one_byte(tool: Tool, trial: Trial) -> Figures:
    """From starting the sender until every program has exited."""
    transfer = Transfer(tool, trial, b"1")
    start = time.monotonic()
    transfer.start()
    transfer.wait()
    seconds = time.monotonic() - start
    transfer.verify()
    return {"ms": seconds * 1e3}


def share_of_narrow_link(size: int, seconds: float) -> float:
    return 100 * size / seconds / NARROW_LINK_BYTES_PER_SECOND


def narrow_link(tool: Tool, trial: Trial) -> Figures:
    hosts.narrow_link_to_h1()
    transfer = Transfer(tool, trial, random_bytes(trial.payload_bytes))
    before = hosts.bytes_sent_by_h0()
    seconds = transfer.seconds()
    return {
        "% of link": share_of_narrow_link(trial.payload_bytes, seconds),
        "wire/payload":
            (hosts.bytes_sent_by_h0() - before) / trial.payload_bytes}


def narrow_link_beside_tcp(tool: Tool, trial: Trial) -> Figures:
    """A CUBIC flow from h2 already fills the link when the transfer starts."""
    hosts.narrow_link_to_h1()
    trial.hosts.start(1, "socat -u TCP-LISTEN:5001,reuseaddr CREATE:tcp")
    trial.hosts.start(2, "socat -u /dev/zero TCP:10.77.0.2:5001,forever,"
                      "interval=0.01,setsockopt-string=6:13:cubic")
    transfer = Transfer(tool, trial, random_bytes(trial.payload_bytes))
    start = transfer.start_and_await_data()
    tcp_bytes_at: dict[float, int] = {}
    while not (tcp_bytes_at and transfer.done()):
        size = (trial.hosts.directory / "tcp").stat().st_size
        tcp_bytes_at[time.time()] = size
        time.sleep(0.005)
    end = transfer.verify()
    # A tool may outlast its transfer, and TCP then has the link to itself.
    before, after = (tcp_bytes_at[min(tcp_bytes_at, key=lambda t: abs(t - at))]
                     for at in (start, end))
    return {
        "% of link": share_of_narrow_link(trial.payload_bytes, end - start),
        "TCP's % of link": share_of_narrow_link(after - before, end - start)}


def idle_cpu(trial: Trial) -> Figures:
    """A sender and a receiver that have passed one line and wait for more."""
    settle_seconds, seconds = 2, 5
    flags = "--lines --interface eth0"
    receiver = trial.hosts.start(1, f"exec nakcast recv {flags} > lines")
    sender = trial.hosts.start(0, f"exec nakcast send {flags}")
    assert sender.process.stdin
    sender.process.stdin.write(b"hello\n")
    sender.process.stdin.flush()
    time.sleep(settle_seconds)
    trial.hosts.check()
    if (trial.hosts.directory / "lines").read_bytes() != b"hello\n":
        raise hosts.Failure("the line did not arrive")
    members = {"sender": sender, "receiver": receiver}
    before = {name: member.cpu_seconds() for name, member in members.items()}
    time.sleep(seconds)
    trial.hosts.check()
    return {f"{name}'s % of a core":
            100 * (member.cpu_seconds() - before[name]) / seconds
            for name, member in members.items()}

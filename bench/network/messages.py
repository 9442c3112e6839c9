"""Measurements through the peer programs, which check what they receive."""

import json

from trial import Figures, Trial

PACED_MESSAGES = 20_000
PACE_MICROSECONDS = 100


def peer_command(peer: str, trial: Trial, host: int, flags: str) -> str:
    role = f"--send_as {host}" if host < trial.senders else ""
    return (f"{peer}_peer --address 10.77.0.{host + 1} {role} {flags} "
            f"--senders {trial.senders} --receivers {trial.receivers}")


def exchange(peer: str, trial: Trial, flags: str) -> list[dict[str, int]]:
    """Each receiver's report, with the time of the first send as "start"."""
    hosts = trial.hosts
    receivers = [hosts.start(host, peer_command(peer, trial, host, flags))
                 for host in trial.receiver_hosts]
    hosts.wait_until_listening(receivers)
    senders = [hosts.start(host, peer_command(peer, trial, host, flags))
               for host in range(trial.senders)]
    hosts.wait_until_done(receivers)
    start = min(json.loads(sender.last_line())["start"] for sender in senders)
    return [json.loads(receiver.last_line()) | {"start": start}
            for receiver in receivers]


def message_rate(peer: str, size: int, trial: Trial) -> Figures:
    """What the slowest receiver got, from the first send to its last."""
    count = max(1, trial.payload_bytes // max(size, 32) // trial.senders)
    reports = exchange(peer, trial, f"--size {size} --count {count}")
    millions = min(report["messages"] / (report["end"] - report["start"]) * 1e3
                   for report in reports)
    return {"million/s": millions} if size <= 32 else {"MB/s": millions * size}


def latency(peer: str, trial: Trial, busy_poll: bool) -> Figures:
    """One way, for 32-byte messages at a steady pace."""
    (report,) = exchange(peer, trial, f"--count {PACED_MESSAGES} "
                         f"--interval_us {PACE_MICROSECONDS} "
                         f"--busy_poll={busy_poll}")
    return {"p50 us": report["p50"] / 1e3, "p99 us": report["p99"] / 1e3}

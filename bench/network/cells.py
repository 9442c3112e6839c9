"""What the benchmark measures: each cell is a network and its contestants."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import messages
import transfers
from transfers import Tool
from trial import Figures, Measurement, Trial


@dataclass(frozen=True)
class Cell:
    name: str
    # Ours comes first, and the report compares it with each of the others.
    contestants: dict[str, Measurement]
    senders: int = 1
    receivers: int = 1
    loss_percent: int = 0
    offload: bool = False
    # Slow cells move this many times less than the others.
    payload_divisor: int = 1


def with_tools(measure: Callable[[Tool, Trial], Figures],
               *tools: Tool) -> dict[str, Measurement]:
    return {tool.__name__: partial(measure, tool) for tool in tools}


def message_rates(size: int, *peers: str) -> dict[str, Measurement]:
    return {peer: partial(messages.message_rate, peer, size) for peer in peers}


def latencies(*peers: str, busy_poll: bool) -> dict[str, Measurement]:
    return {peer: partial(messages.latency, peer, busy_poll=busy_poll)
            for peer in peers}


def nakcast_file(tool: Tool, other: str) -> dict[str, Measurement]:
    """A variation of nakcast beside its plain form."""
    return {"nakcast": partial(transfers.file_rate, tool),
            other: partial(transfers.file_rate, transfers.nakcast)}


OURS = ("nakcast", "group")
SELF_PACED = (transfers.nakcast, transfers.udpcast)
FILE = with_tools(transfers.file_rate, *SELF_PACED, transfers.uftp,
                  transfers.zeromq) | message_rates(1472, "udp")
LINES = {"nakcast": transfers.line_rate} | message_rates(32, "zeromq")
SMALL_BUFFERS = partial(transfers.nakcast, flags="--socket-buffer 212992")

FILE_CELLS = [
    Cell(f"file-to-{receivers}-loss-{loss}", FILE, receivers=receivers,
         loss_percent=loss)
    for receivers in (1, 3) for loss in (0, 1, 10)]

CELLS = [
    *FILE_CELLS,
    Cell("file-offload", FILE, offload=True),
    Cell("file-small-buffers", nakcast_file(SMALL_BUFFERS, "4-MB-buffers")),
    Cell("file-pipes", nakcast_file(transfers.nakcast_in_pipes, "files")),
    Cell("file-to-32", with_tools(transfers.file_rate, *SELF_PACED),
         receivers=32, payload_divisor=8),
    Cell("one-byte", with_tools(transfers.one_byte, *SELF_PACED,
                                transfers.uftp), receivers=3),
    Cell("narrow-link", with_tools(transfers.narrow_link, *SELF_PACED),
         receivers=2, payload_divisor=4),
    Cell("narrow-link-beside-tcp",
         with_tools(transfers.narrow_link_beside_tcp, *SELF_PACED),
         receivers=2, payload_divisor=4),
    *(Cell(f"{name}-loss-{loss}", contestants, loss_percent=loss)
      for name, contestants in {
          "messages-32": message_rates(32, "group", "zeromq", "udp"),
          "lines": LINES,
          "latency": latencies("group", "zeromq", "udp", busy_poll=False),
          "latency-busy": latencies("group", "udp", busy_poll=True),
      }.items() for loss in (0, 1)),
    *(Cell(f"messages-{size}", message_rates(size, "group", "zeromq"))
      for size in (0, 1 << 10, 1 << 16, 1 << 20, 1 << 24)),
    Cell("messages-1024-from-8", message_rates(1024, "group"), senders=8),
    Cell("idle", {"nakcast": transfers.idle_cpu}),
]

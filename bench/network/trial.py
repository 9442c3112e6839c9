"""What a measurement is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass

from hosts import Hosts


@dataclass(frozen=True)
class Trial:
    """One run of one contestant. Senders are h0 and up; receivers follow."""

    hosts: Hosts
    senders: int
    receivers: int
    loss_permille: int
    payload_bytes: int

    @property
    def receiver_hosts(self) -> range:
        return range(self.senders, self.senders + self.receivers)


# Values by their unit, as in {"MB/s": 120.5}.
Figures = dict[str, float]
Measurement = Callable[[Trial], Figures]

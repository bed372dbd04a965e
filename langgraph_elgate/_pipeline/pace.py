"""Says when a sample is slow, from how long the gate's recent samples took."""

import math
from collections import deque

_MEMORY = 100
_TIMES_LONGEST = 3


class Pace:
    """The seconds that a gate's latest replies took. Its turns share one."""

    def __init__(self) -> None:
        self._seconds: deque[float] = deque(maxlen=_MEMORY)

    def note(self, seconds: float) -> None:
        self._seconds.append(seconds)

    def patience(self, timeout: float | None, *, has_reply: bool) -> float:
        """Return the seconds after which a call is slow.

        A reply to the same prompt shows what this one should take. Without one, the call may only be writing
        more than earlier turns did, so it gets longer. With nothing to go by, only a deadline makes it slow.
        """
        if not (seconds := self._seconds.copy()):
            return max(1, timeout / 2) if timeout else math.inf
        least = min(5, (timeout or math.inf) / 10) if has_reply else timeout / 5 if timeout else 30
        return max(1, least, _TIMES_LONGEST * max(seconds))

"""Replays a .phhs file in PokerKit. Prints the CPU seconds, reading included, and the number of hands."""

import sys
import time
from pathlib import Path

from pokerkit import HandHistory

start: float = time.process_time()
hands: int = 0
for hand in HandHistory.loads_all(Path(sys.argv[1]).read_text(encoding="utf-8")):
    *_, state = hand
    assert not state.status, f"hand {hands} did not end"
    hands += 1
print(time.process_time() - start, hands)

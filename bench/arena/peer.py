"""Plays six-player hold'em in PokerKit with everyone calling. Prints the CPU seconds and the number of hands."""

import time

from pokerkit import Automation, NoLimitTexasHoldem

HANDS: int = 300

start: float = time.process_time()
for _ in range(HANDS):
    state = NoLimitTexasHoldem.create_state(tuple(Automation), True, 0, (1, 2), 2, 200, 6)
    while state.status:
        state.check_or_call()
    assert sum(state.stacks) == 1200 and len(state.board_cards) == 5
print(time.process_time() - start, HANDS)

"""A hold'em bot that raises its good hands: cutcard arena --deal plain --exec 'python3 bot.py' --strategy call"""

import json
import sys
from typing import Any


def decide(turn: dict[str, Any]) -> dict[str, Any]:
    ask = turn["ask"]
    if ask["type"] != "bet":
        others: dict[str, dict[str, Any]] = {
            "discard": {"action": "discard", "slots": []},
            "run_twice": {"action": "run_twice", "agree": True},
        }
        return others.get(ask["type"], {"action": "show"})
    mine = [card[0] for card in turn["cards"]]
    board = [card[0] for card in turn["view"]["board"]]
    paired = any((mine + board).count(rank) > 1 for rank in mine)
    good = paired or (not board and all(rank in "TJQKA" for rank in mine))
    if good and ask["raise"] and not ask["call"]:
        return {"action": "raise", "to": min(max(turn["view"]["pot"], ask["raise"]["min"]), ask["raise"]["max"])}
    if ask["bring_in"]:
        return {"action": "bring_in"}
    return {"action": "call" if good or ask["call"] == 0 else "fold"}


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        print(json.dumps({"id": message["id"], **decide(message)}), flush=True)

#!/usr/bin/env python3
"""A minimal bot: parses each line as JSON, and always calls or shows."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        action: str = "call" if message["ask"]["type"] == "bet" else "show"
        print(json.dumps({"id": message["id"], "action": action}), flush=True)

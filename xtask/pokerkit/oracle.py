"""Checks Cutcard's exports with PokerKit.

    oracle.py phh FILE.phhs               replays each hand, and compares the stacks
    oracle.py pokerstars FILE FILE.phhs   reads a no-limit hold'em export, and compares it with the same hands in PHH

A hand may differ only where PokerKit deviates from card-room rules. Each deviation is counted.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from pokerkit import ChipsPushing, HandHistory, State
from pokerkit.notation import parse_action

SAME_STACKS = "same stacks"
MUCKED_SIDE_POT = "side pot whose players all muck"


class MismatchError(Exception):
    """A difference that no known deviation explains."""


def find_forced_bet_deviation(hand: HandHistory) -> str | None:
    """PokerKit lets the others match only what a short stack posted."""
    required = [abs(blind) for blind in hand.blinds_or_straddles or [hand.bring_in or 0] * len(hand.antes)]
    owed = [ante + blind for ante, blind in zip(hand.antes, required, strict=True)]
    if len(owed) == 2:
        owed.reverse()
    short = any(stack < amount for stack, amount in zip(hand.starting_stacks, owed, strict=True))
    return "short forced bet" if short else None


def has_muck(hand: HandHistory) -> bool:
    return any(action.endswith(" sm") for action in hand.actions)


def mucks_side_pot(hand: HandHistory, state: State) -> bool:
    """Whether two players who mucked each started with more chips than any live player."""
    mucked = [int(action.split()[0][1:]) - 1 for action in hand.actions if action.endswith(" sm")]
    largest_stack = max(
        (stack for stack, live in zip(hand.starting_stacks, state.statuses, strict=True) if live), default=0
    )
    return sum(hand.starting_stacks[player] > largest_stack for player in mucked) > 1


def find_rejection_deviation(hand: HandHistory, state: State, action: str) -> str | None:
    """Returns the deviation by which PokerKit rejects the legal `action` in `state`, if one applies."""
    player, verb, *_ = action.split()
    if state.actor_index is None or player == "d":
        return None
    if hand.variant.startswith("F") and verb == "cbr" and state.actor_index == int(player[1:]) - 1:
        if state.completion_betting_or_raising_count >= 4:
            return "cap of three raises"
        if any(bet and not stack for bet, stack in zip(state.bets, state.stacks, strict=True)):
            return "short all-in in fixed limit"
    if hand.bring_in is not None and verb != "sm":
        ranks = [sorted(card.rank for card in state.get_up_cards(i)) for i in state.player_indices if state.statuses[i]]
        if any(ranks.count(player_ranks) > 1 for player_ranks in ranks):
            return "equal up cards"
    return None


def find_payout_deviation(hand: HandHistory, state: State, expected: list[int]) -> str | None:
    """Returns the deviation by which PokerKit's payouts differ from `expected`, if one applies."""
    pushes = [operation for operation in state.operations if isinstance(operation, ChipsPushing)]
    shared = any(sum(map(bool, push.amounts)) > 1 or push.hand_type_index for push in pushes)
    if shared and all(
        abs(correct - actual) < len(expected) for correct, actual in zip(expected, state.stacks, strict=True)
    ):
        return "odd chips"
    if any(push.hand_type_index for push in pushes) and any(push.pot_index for push in pushes):
        return "side pot without a low"
    return None


def replay_hand(hand: HandHistory, expected: list[int]) -> str:
    """Applies the actions one by one. PokerKit's has_extensions loop would repair a wrong history."""
    state = hand.create_state()
    deviation = find_forced_bet_deviation(hand)
    for index, action in enumerate(hand.actions):
        # PokerKit asks the last player with chips to check.
        with_chips = sum(bool(live and stack) for live, stack in zip(state.statuses, state.stacks, strict=True))
        if with_chips == 1 and state.checking_or_calling_amount == 0 and action.split()[1] not in ("cc", "f", "cbr"):
            state.check_or_call()
        if state.can_burn_card():
            state.burn_card("??")
        try:
            parse_action(state, action)
        except AssertionError:
            if mucks_side_pot(hand, state):
                return MUCKED_SIDE_POT
            raise
        except ValueError as error:
            if deviation := deviation or find_rejection_deviation(hand, state, action):
                return deviation
            raise MismatchError(f"PokerKit rejects action {index}, {action!r}: {error}") from error
    if not state.status and list(state.stacks) == expected:
        return SAME_STACKS
    with_pot = [stack + state.total_pot_amount * live for stack, live in zip(state.stacks, state.statuses, strict=True)]
    if has_muck(hand) and sum(state.statuses) == 1 and with_pot == expected:
        return "winner without a show"
    if mucks_side_pot(hand, state):
        return MUCKED_SIDE_POT
    if deviation := deviation or (None if state.status else find_payout_deviation(hand, state, expected)):
        return deviation
    raise MismatchError(f"PokerKit has {state.stacks}{' and waits' if state.status else ''}, not {expected}")


def replay_pokerstars_hand(hand: HandHistory | None, original: HandHistory) -> str:
    """Replays the `hand` that PokerKit parsed from PokerStars text. Its parser ignores mucks."""
    try:
        if hand is None:
            raise MismatchError("PokerKit cannot read it")
        return replay_hand(hand, original.finishing_stacks or [])
    except MismatchError:
        if deviation := find_forced_bet_deviation(original) or (
            "muck in PokerStars text" if has_muck(original) else None
        ):
            return deviation
        raise


def compare_hands(hands: list[HandHistory], classify: Callable[[HandHistory], str]) -> bool:
    """Prints the count of each outcome. Succeeds if most hands reach the same stacks and none is unexplained."""
    outcomes: Counter[str] = Counter()
    for hand in hands:
        try:
            has_extensions = any(key.startswith("_cutcard") for key in hand.user_defined_fields)
            outcomes["not plain PHH" if has_extensions else classify(hand)] += 1
        except MismatchError as mismatch:
            print(f"hand {hand.hand}: {mismatch}\n{hand.dumps()}", file=sys.stderr)
            outcomes["UNEXPLAINED"] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return "UNEXPLAINED" not in outcomes and 2 * outcomes[SAME_STACKS] > len(hands)


def load_hands(path: str) -> list[HandHistory]:
    return list(HandHistory.loads_all(Path(path).read_text(encoding="utf-8")))


def main() -> bool:
    # PokerKit warns of each unknown card that it deals.
    warnings.simplefilter("ignore")
    match sys.argv[1:]:
        case ["phh", path]:
            return compare_hands(load_hands(path), lambda hand: replay_hand(hand, hand.finishing_stacks or []))
        case ["pokerstars", path, phh]:
            text = Path(path).read_text(encoding="utf-8")
            imported = {hand.hand: hand for hand in HandHistory.from_pokerstars(text)}
            return compare_hands(load_hands(phh), lambda hand: replay_pokerstars_hand(imported.get(hand.hand), hand))
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(not main())

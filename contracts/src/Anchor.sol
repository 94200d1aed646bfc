// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Strings} from "@openzeppelin/contracts/utils/Strings.sol";

/// Why a call is refused. Nodes and wallets show a sentence as it is, and a custom error only as hex.
library Refusal {
    string internal constant BAD_HAND = "a hand has a round from 1, 2 to 9 players, and a deadline within a day";
    string internal constant ALREADY_BEGUN = "the hand is already anchored";
    string internal constant NOT_BEGUN = "that referee has not anchored the hand";
    string internal constant ALREADY_REVEALED = "the hand's salts are already on the chain";
    string internal constant OTHER_SEATS = "the players or commits are not those that were anchored";
    string internal constant NOT_OVERDUE = "the hand's deadline has not passed";
}

/// @title A public record of referee deals: commits and receipt before play, salts after it
/// @notice Holds no money. Hands are kept by referee, so nobody can take or spoil another's match id. The events
/// carry all that a verifier needs; storage keeps only what the next call must check.
contract Anchor {
    struct Hand {
        bytes32 seats; // hash of the players and their commits
        uint48 deadline; // zero if the hand was never begun
        bool revealed;
        bool overdue;
    }

    uint256 private constant MAX_WAIT = 1 days;

    mapping(address referee => mapping(uint256 matchId => mapping(uint64 round => Hand))) public hands;

    event Begun(
        uint256 indexed matchId,
        address indexed referee,
        uint64 round,
        uint8 variant,
        address[] players,
        bytes32[] commits,
        bytes32 receipt,
        uint48 deadline
    );
    event Revealed(uint256 indexed matchId, address indexed referee, uint64 round, bytes32[] salts);
    event Overdue(uint256 indexed matchId, address indexed referee, uint64 round);

    /// Records a hand before any bet. The caller is its referee, and owes the salts `within` seconds.
    /// @param variant 0 draw, 1 hold'em, 2 Omaha, 3 stud.
    function begin(
        uint256 matchId,
        uint64 round,
        uint8 variant,
        address[] memory players,
        bytes32[] memory commits,
        bytes32 receipt,
        uint32 within
    ) external {
        require(matchId != 0 && round != 0 && variant <= 3 && within != 0 && within <= MAX_WAIT, Refusal.BAD_HAND);
        require(players.length >= 2 && players.length <= 9 && commits.length == players.length, Refusal.BAD_HAND);
        Hand storage hand = hands[msg.sender][matchId][round];
        require(hand.deadline == 0, Refusal.ALREADY_BEGUN);
        hand.seats = keccak256(abi.encode(players, commits));
        hand.deadline = uint48(block.timestamp) + within;
        emit Begun(matchId, msg.sender, round, variant, players, commits, receipt, hand.deadline);
    }

    /// Publishes a hand's salts, each checked against its commit. Anyone who has them all may. Late salts are taken,
    /// and the hand is marked overdue for good.
    function reveal(
        address referee,
        uint256 matchId,
        uint64 round,
        address[] memory players,
        bytes32[] memory commits,
        bytes32[] memory salts
    ) external {
        Hand storage hand = _unrevealed(referee, matchId, round);
        require(
            keccak256(abi.encode(players, commits)) == hand.seats && salts.length == players.length, Refusal.OTHER_SEATS
        );
        for (uint256 seat; seat < salts.length; ++seat) {
            bytes memory preimage =
                abi.encodePacked("FALKEN_POKER_V5_ENTROPY", matchId, uint256(round), players[seat], salts[seat]);
            if (keccak256(preimage) != commits[seat]) {
                revert(string.concat("the salt of seat ", Strings.toString(seat), " does not give its commit"));
            }
        }
        _markIfOverdue(hand, referee, matchId, round);
        hand.revealed = true;
        emit Revealed(matchId, referee, round, salts);
    }

    /// Marks a hand whose salts have missed their deadline. Anyone may.
    function markOverdue(address referee, uint256 matchId, uint64 round) external {
        require(_markIfOverdue(_unrevealed(referee, matchId, round), referee, matchId, round), Refusal.NOT_OVERDUE);
    }

    function _markIfOverdue(Hand storage hand, address referee, uint256 matchId, uint64 round) private returns (bool) {
        if (block.timestamp <= hand.deadline) return false;
        if (!hand.overdue) {
            hand.overdue = true;
            emit Overdue(matchId, referee, round);
        }
        return true;
    }

    function _unrevealed(address referee, uint256 matchId, uint64 round) private view returns (Hand storage hand) {
        hand = hands[referee][matchId][round];
        require(hand.deadline != 0, Refusal.NOT_BEGUN);
        require(!hand.revealed, Refusal.ALREADY_REVEALED);
    }
}

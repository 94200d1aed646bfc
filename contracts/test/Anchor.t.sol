// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Anchor, Refusal} from "../src/Anchor.sol";
import {expectRefusal, skip, vm} from "./Vm.sol";

/// This contract is the referee of match 1, and has begun round 1.
contract AnchorTest {
    Anchor private anchor = new Anchor();
    address[] private players = [0x1111111111111111111111111111111111111111, address(0x22)];
    // The literal is shorter than 32 bytes.
    // forge-lint: disable-next-line(unsafe-typecast)
    bytes32[] private salts = [bytes32(type(uint256).max / 255 * 2), bytes32("salt")];
    bytes32[] private commits;

    function setUp() public {
        // A known answer, so that the test does not only repeat the contract.
        commits.push(0xb9140e0a291311743c23eb824e6a03c572f62b3a305719de97e5bf2ba209b2db);
        commits.push(
            keccak256(abi.encodePacked("FALKEN_POKER_V5_ENTROPY", uint256(1), uint256(1), players[1], salts[1]))
        );
        anchor.begin(1, 1, 1, players, commits, "receipt", 600);
    }

    function reveal() private {
        anchor.reveal(address(this), 1, 1, players, commits, salts);
    }

    function isMarked(bool revealed, bool overdue) private view {
        (,, bool isRevealed, bool isOverdue) = anchor.hands(address(this), 1, 1);
        require(isRevealed == revealed && isOverdue == overdue);
    }

    function test_the_right_salts_are_taken_once() public {
        skip(600);
        reveal();
        isMarked(true, false);
        expectRefusal(Refusal.ALREADY_REVEALED);
        reveal();
        skip(1);
        expectRefusal(Refusal.ALREADY_REVEALED);
        anchor.markOverdue(address(this), 1, 1);
    }

    function test_a_changed_salt_is_refused_even_with_a_commit_to_match() public {
        salts[1] = "other";
        expectRefusal("the salt of seat 1 does not give its commit");
        reveal();
        commits[1] =
            keccak256(abi.encodePacked("FALKEN_POKER_V5_ENTROPY", uint256(1), uint256(1), players[1], salts[1]));
        expectRefusal(Refusal.OTHER_SEATS);
        reveal();
    }

    function test_a_salt_cannot_be_left_out() public {
        salts.pop();
        expectRefusal(Refusal.OTHER_SEATS);
        reveal();
    }

    function test_a_receipt_cannot_be_replaced() public {
        expectRefusal(Refusal.ALREADY_BEGUN);
        anchor.begin(1, 1, 1, players, commits, "other receipt", 600);
    }

    function test_a_stranger_cannot_take_a_round() public {
        vm.prank(address(0xe000e));
        anchor.begin(1, 2, 1, players, commits, "junk", 600);
        anchor.begin(1, 2, 1, players, commits, "receipt", 600);
    }

    function test_a_missed_deadline_is_marked_for_good() public {
        skip(600);
        expectRefusal(Refusal.NOT_OVERDUE);
        anchor.markOverdue(address(this), 1, 1);
        skip(1);
        anchor.markOverdue(address(this), 1, 1);
        isMarked(false, true);
        reveal();
        isMarked(true, true);
    }

    function test_late_salts_mark_the_hand_by_themselves() public {
        skip(601);
        reveal();
        isMarked(true, true);
    }

    function test_a_referee_cannot_put_off_the_deadline_for_ever() public {
        expectRefusal(Refusal.BAD_HAND);
        anchor.begin(1, 2, 1, players, commits, "receipt", 1 days + 1);
    }
}

// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Escrow} from "../src/Escrow.sol";
import {EscrowFixture} from "./Fixtures.sol";
import {vm} from "./Vm.sol";

/// A table that has had the most players that a ledger allows.
contract CrowdTest is EscrowFixture {
    uint256 private constant PLAYERS = 256;
    address private constant payout = address(0xa000a);
    bytes32 private id;

    function setUp() public override {
        super.setUp();
        id = escrow.open(terms("table", address(0)));
        for (uint256 p = 1; p <= PLAYERS; ++p) {
            escrow.deposit{value: 100 * CHIP}(id, bytes32(p), payout, 100);
        }
    }

    function test_a_checkpoint_of_every_player_fits_one_transaction() public {
        Escrow.Line[] memory lines = new Escrow.Line[](PLAYERS);
        for (uint256 p; p < PLAYERS; ++p) {
            lines[p] = Escrow.Line(bytes32(p + 1), payout, 0, 100, 100, 0);
        }
        Escrow.Checkpoint memory c = Escrow.Checkpoint(id, 1, "head", true, lines);
        bytes[] memory signatures = quorum(c);
        uint256 before = gasleft();
        escrow.submit(c, signatures);
        vm.assertGe(4_000_000, before - gasleft(), "a quarter of what a transaction may use");
    }
}

// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Escrow} from "../src/Escrow.sol";
import {EscrowFixture} from "./Fixtures.sol";
import {skip, vm} from "./Vm.sol";

/// Random calls on four vaults, two of the coin and two of a token, whose cashiers sign anything. What goes in and
/// out is measured on the balances, not read from the contract's own books.
contract SolvencyTest is EscrowFixture {
    uint256 private constant VAULTS = 4;
    uint256 private constant PLAYERS = 3;

    bytes32[VAULTS] private ids;
    uint256[VAULTS] private putIn;
    uint256[VAULTS] private paidOut;
    uint256 private entropy;
    uint64 private page;
    uint256 private accepted;

    function testFuzz_no_sequence_of_calls_makes_a_vault_owe_more_than_it_holds(uint256 seed) public {
        entropy = seed;
        for (uint256 v; v < VAULTS; ++v) {
            ids[v] = escrow.open(terms(bytes32(v), v % 2 == 0 ? address(0) : address(token)));
        }
        for (uint256 step; step < 200; ++step) {
            uint256 v = below(VAULTS);
            uint256 call = below(20);
            if (call < 5) deposit(v);
            else if (call < 13) checkpoint(v);
            else if (call < 17) withdraw(v, below(PLAYERS));
            else if (call < 19) skip(below(3) == 0 ? TIMEOUT : below(WINDOW));
            else startExit(v);
            checkBooks();
        }
        vm.assertGe(accepted, 3, "the sequence gets checkpoints accepted");

        skip(TIMEOUT);
        for (uint256 v; v < VAULTS; ++v) {
            startExit(v);
            skip(WINDOW);
            for (uint256 p; p < PLAYERS; ++p) {
                withdraw(v, p);
            }
            vm.assertEq(paidOut[v], putIn[v]);
        }
        vm.assertEq(held(0) + held(1), 0);
    }

    function checkBooks() private view {
        uint256[2] memory owed;
        for (uint256 v; v < VAULTS; ++v) {
            uint256 claims;
            for (uint256 p; p < PLAYERS; ++p) {
                Escrow.Account memory a = escrow.account(ids[v], identity(p), payout(p));
                vm.assertGe(a.claim - a.withdrawn, escrow.withdrawable(ids[v], identity(p), payout(p)), "claim");
                claims += uint256(a.claim - a.withdrawn) * CHIP;
            }
            vm.assertEq(claims + paidOut[v], putIn[v]);
            owed[v % 2] += claims;
        }
        vm.assertEq(owed[0], held(0));
        vm.assertEq(owed[1], held(1));
    }

    function deposit(uint256 v) private {
        uint256 p = below(PLAYERS);
        uint64 chips = below(100);
        uint256 before = held(v);
        try escrow.deposit{value: v % 2 == 0 ? chips * CHIP : 0}(ids[v], identity(p), payout(p), chips) {} catch {}
        putIn[v] += held(v) - before;
    }

    function withdraw(uint256 v, uint256 p) private {
        uint256 before = held(v);
        try escrow.withdraw(ids[v], identity(p), payout(p), payout(p)) {} catch {}
        paidOut[v] += before - held(v);
    }

    function startExit(uint256 v) private {
        try escrow.startExit(ids[v]) {} catch {}
    }

    /// Shares out the vault's chips at random, and half the time bends the result.
    function checkpoint(uint256 v) private {
        Escrow.Line[] memory lines = new Escrow.Line[](PLAYERS);
        uint64 pool;
        for (uint256 p; p < PLAYERS; ++p) {
            Escrow.Account memory a = escrow.account(ids[v], identity(p), payout(p));
            uint64 unused = below(a.deposited / 4 + 1);
            uint64 refunded = below(unused + 1);
            uint64 cashedOut = a.released > refunded ? a.released - refunded : 0;
            lines[p] = Escrow.Line(identity(p), payout(p), 0, a.deposited - unused, cashedOut, refunded);
            pool += lines[p].paidIn;
        }
        for (uint256 p; p < PLAYERS; ++p) {
            pool -= pool < lines[p].cashedOut ? pool : lines[p].cashedOut;
        }
        for (uint256 p; p < PLAYERS; ++p) {
            uint64 share = p == PLAYERS - 1 ? pool : below(pool + 1);
            uint64 out = below(share / 3 + 1);
            lines[p].cashedOut += out;
            lines[p].balance = share - out;
            pool -= share;
        }
        Escrow.Checkpoint memory c = Escrow.Checkpoint(ids[v], ++page, "head", below(40) == 0, bend(lines));
        try escrow.submit(c, quorum(c)) {
            ++accepted;
        } catch {}
    }

    function bend(Escrow.Line[] memory lines) private returns (Escrow.Line[] memory) {
        Escrow.Line memory line = lines[below(PLAYERS)];
        uint256 how = below(12);
        if (how == 0) line.cashedOut += below(50);
        if (how == 1) line.refunded += below(50);
        if (how == 2) (line.paidIn, line.balance) = (line.paidIn + 50, line.balance + 50);
        if (how == 3) (lines[0].balance, line.cashedOut) = (lines[0].balance + line.cashedOut, 0);
        if (how == 4) lines[1] = lines[0];
        if (how != 5) return lines;
        Escrow.Line[] memory alone = new Escrow.Line[](1);
        alone[0] = Escrow.Line(line.identity, line.payout, 0, line.paidIn, line.paidIn, 0);
        return alone;
    }

    function held(uint256 v) private view returns (uint256) {
        return v % 2 == 0 ? address(escrow).balance : token.balanceOf(address(escrow));
    }

    function below(uint256 bound) private returns (uint64) {
        entropy = uint256(keccak256(abi.encode(entropy)));
        // Every `bound` fits in 64 bits.
        // forge-lint: disable-next-line(unsafe-typecast)
        return uint64(entropy % bound);
    }

    function identity(uint256 p) private pure returns (bytes32) {
        return bytes32(p + 1);
    }

    function payout(uint256 p) private pure returns (address) {
        // `p` is a small player index.
        // forge-lint: disable-next-line(unsafe-typecast)
        return address(uint160(0x10000 + p));
    }
}

// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {Escrow, Refusal} from "../src/Escrow.sol";
import {EscrowFixture, ReenteringRecipient, RevertingRecipient} from "./Fixtures.sol";
import {expectRefusal, skip, vm} from "./Vm.sol";

/// Ann and Bob have each put 100 chips into one vault of the chain's coin.
contract EscrowTest is EscrowFixture {
    bytes32 private constant ANN = "ann";
    bytes32 private constant BOB = "bob";
    address private constant ann = address(0xa000a);
    address private constant bob = address(0xb000b);
    address private constant eve = address(0xe000e);
    bytes32 private id;

    function setUp() public override {
        super.setUp();
        id = escrow.open(terms("table", address(0)));
        pay(id, ANN, ann, 100);
        pay(id, BOB, bob, 100);
    }

    function pay(bytes32 vault, bytes32 identity, address payout, uint64 chips) private {
        escrow.deposit{value: chips * CHIP}(vault, identity, payout, chips);
    }

    /// Ann has won `won` chips from Bob, and cashed `out` of hers.
    function page(uint64 number, uint64 won, uint64 out) private view returns (Escrow.Checkpoint memory) {
        Escrow.Line[] memory lines = new Escrow.Line[](2);
        lines[0] = Escrow.Line(ANN, ann, 100 + won - out, 100, out, 0);
        lines[1] = Escrow.Line(BOB, bob, 100 - won, 100, 0, 0);
        return Escrow.Checkpoint(id, number, "head", false, lines);
    }

    function submit(Escrow.Checkpoint memory c) private {
        escrow.submit(c, quorum(c));
    }

    function close(Escrow.Checkpoint memory c) private {
        c.closing = true;
        submit(c);
    }

    function refused(Escrow.Checkpoint memory c, string memory why) private {
        refused(c, quorum(c), why);
    }

    function refused(Escrow.Checkpoint memory c, bytes[] memory signatures, string memory why) private {
        expectRefusal(why);
        escrow.submit(c, signatures);
    }

    function exit(bytes32 vault) private {
        skip(TIMEOUT);
        escrow.startExit(vault);
        skip(WINDOW);
    }

    function takes(bytes32 identity, address payout, uint256 chips) private {
        uint256 held = payout.balance;
        if (chips == 0) expectRefusal(Refusal.NOTHING_TO_WITHDRAW);
        escrow.withdraw(id, identity, payout, payout);
        vm.assertEq(payout.balance - held, chips * CHIP);
    }

    function test_only_cash_outs_are_paid_before_the_close_and_only_once() public {
        submit(page(0, 30, 50));
        takes(ANN, ann, 50);
        takes(ANN, ann, 0);
        takes(BOB, bob, 0);
        submit(page(7, 30, 60));
        takes(ANN, ann, 10);
        close(page(8, 40, 60));
        takes(ANN, ann, 80);
        takes(BOB, bob, 60);
        vm.assertEq(address(escrow).balance, 0);
    }

    function test_a_stale_or_replayed_checkpoint_is_refused() public {
        submit(page(5, 30, 0));
        refused(page(5, 30, 0), Refusal.STALE_CHECKPOINT);
        Escrow.Checkpoint memory older = page(4, 0, 0);
        refused(older, Refusal.STALE_CHECKPOINT);
        older.closing = true;
        refused(older, Refusal.STALE_CHECKPOINT);
    }

    function test_a_table_may_close_on_its_last_page_and_then_takes_nothing_more() public {
        submit(page(5, 30, 0));
        close(page(5, 30, 0));
        refused(page(6, 0, 0), Refusal.CLOSED);
        expectRefusal(Refusal.CLOSED);
        pay(id, ANN, ann, 1);
    }

    function test_signatures_for_another_table_chain_contract_or_form_are_refused() public {
        Escrow.Checkpoint memory c = page(1, 30, 0);
        bytes[] memory signatures = quorum(c);

        c.closing = true;
        refused(c, signatures, Refusal.NOT_CASHIER);
        c.closing = false;

        c.vault = escrow.open(terms("other table", address(0)));
        refused(c, signatures, Refusal.NOT_CASHIER);
        c.vault = id;

        vm.chainId(1);
        refused(c, signatures, Refusal.NOT_CASHIER);
        vm.chainId(31337);
        escrow.submit(c, signatures);

        escrow = new Escrow();
        escrow.open(terms("table", address(0)));
        refused(c, signatures, Refusal.NOT_CASHIER);
    }

    function test_an_under_signed_checkpoint_is_refused() public {
        Escrow.Checkpoint memory c = page(1, 30, 0);
        bytes[] memory signatures = new bytes[](1);
        signatures[0] = signature(keys[0], c);
        refused(c, signatures, Refusal.TOO_FEW_SIGNATURES);
        signatures = quorum(c);
        signatures[1] = signature(99, c);
        refused(c, signatures, Refusal.NOT_CASHIER);
    }

    function test_one_signer_does_not_count_twice() public {
        Escrow.Checkpoint memory c = page(1, 30, 0);
        bytes[] memory signatures = quorum(c);
        signatures[1] = signatures[0];
        refused(c, signatures, Refusal.SIGNERS_OUT_OF_ORDER);

        (uint8 v, bytes32 r, bytes32 s) = vm.sign(keys[0], escrow.digest(c));
        uint256 order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141;
        signatures[1] = abi.encodePacked(r, order - uint256(s), uint8(55 - v));
        vm.expectPartialRevert(ECDSA.ECDSAInvalidSignatureS.selector);
        escrow.submit(c, signatures);
    }

    function test_a_quorum_cannot_make_chips_or_count_what_was_not_deposited() public {
        Escrow.Checkpoint memory c = page(1, 30, 0);
        c.lines[0].balance += 1;
        refused(c, Refusal.UNBALANCED);
        c.lines[0].paidIn += 1;
        refused(c, Refusal.NOT_DEPOSITED);

        c = page(1, 0, 0);
        c.lines[0].refunded = 1;
        refused(c, Refusal.NOT_DEPOSITED);
        c = page(1, 0, 0);
        c.lines[1] = c.lines[0];
        refused(c, Refusal.LINES_OUT_OF_ORDER);
    }

    function test_a_quorum_cannot_pay_the_same_chips_twice() public {
        submit(page(1, 100, 200));
        takes(ANN, ann, 200);
        refused(page(2, 0, 0), Refusal.RELEASE_TAKEN_BACK);

        Escrow.Checkpoint memory withoutAnn = page(2, 0, 0);
        withoutAnn.lines = new Escrow.Line[](1);
        withoutAnn.lines[0] = Escrow.Line(BOB, bob, 0, 100, 100, 0);
        refused(withoutAnn, Refusal.UNBALANCED);
    }

    function test_opening_first_with_other_terms_takes_nothing() public {
        Escrow.Terms memory stolen = terms("new table", address(0));
        stolen.cashiers[0] = eve;
        bytes32 decoy = escrow.open(stolen);
        require(escrow.open(terms("new table", address(0))) != decoy);
    }

    function test_opening_again_does_not_put_off_the_exit() public {
        skip(TIMEOUT);
        require(escrow.open(terms("table", address(0))) == id);
        escrow.startExit(id);
    }

    function test_unsafe_terms_are_refused() public {
        for (uint256 fault; fault < 9; ++fault) {
            Escrow.Terms memory t = terms("bad", address(0));
            if (fault == 0) t.quorum = 1;
            if (fault == 1) t.quorum = 4;
            if (fault == 2) t.cashiers[1] = t.cashiers[0];
            if (fault == 3) t.cashiers[1] = address(0);
            if (fault == 4) (t.quorum, t.cashiers) = (0, new address[](0));
            if (fault == 5) t.window = 0;
            if (fault == 6) t.timeout = 366 days;
            if (fault == 7) t.token = eve;
            if (fault == 8) t.chipSize = 0;
            expectRefusal(fault < 5 ? Refusal.BAD_CASHIERS : fault < 7 ? Refusal.BAD_WAIT : Refusal.BAD_ASSET);
            escrow.open(t);
        }
    }

    function test_a_mistaken_deposit_is_refused() public {
        expectRefusal(Refusal.NOT_OPEN);
        pay("no such vault", ANN, ann, 1);
        expectRefusal(Refusal.BAD_ACCOUNT);
        pay(id, ANN, address(0), 1);
        expectRefusal(Refusal.WRONG_AMOUNT);
        escrow.deposit{value: CHIP + 1}(id, ANN, ann, 1);
        bytes32 tokens = escrow.open(terms("tokens", address(token)));
        expectRefusal(Refusal.WRONG_AMOUNT);
        pay(tokens, ANN, ann, 1);
    }

    function test_a_stranger_who_deposits_first_in_a_name_gets_only_his_own_back() public {
        id = escrow.open(terms("new table", address(0)));
        pay(id, ANN, eve, 1);
        pay(id, ANN, ann, 100);
        pay(id, BOB, bob, 100);
        close(page(1, 100, 0));
        vm.prank(eve);
        expectRefusal(Refusal.NOT_YOUR_ACCOUNT);
        escrow.withdraw(id, ANN, ann, eve);
        takes(ANN, eve, 1);
        takes(ANN, ann, 200);
    }

    function test_an_unused_deposit_is_refunded_once_and_cannot_then_be_played() public {
        pay(id, BOB, bob, 25);
        Escrow.Checkpoint memory c = page(1, 0, 0);
        c.lines[1].refunded = 25;
        submit(c);
        takes(BOB, bob, 25);
        c.page = 2;
        c.lines[1] = Escrow.Line(BOB, bob, 125, 125, 0, 25);
        refused(c, Refusal.NOT_DEPOSITED);
        exit(id);
        takes(BOB, bob, 100);
    }

    function test_the_rake_is_one_more_account() public {
        Escrow.Checkpoint memory c = page(1, 0, 0);
        c.lines = new Escrow.Line[](3);
        c.lines[0] = Escrow.Line(0, eve, 0, 0, 3, 0);
        c.lines[1] = Escrow.Line(ANN, ann, 127, 100, 0, 0);
        c.lines[2] = Escrow.Line(BOB, bob, 70, 100, 0, 0);
        submit(c);
        takes(0, eve, 3);
    }

    function test_an_exit_waits_out_the_timeout_and_the_window() public {
        submit(page(1, 30, 20));
        skip(TIMEOUT - 1);
        expectRefusal(Refusal.TOO_EARLY);
        escrow.startExit(id);
        skip(1);
        escrow.startExit(id);
        skip(WINDOW - 1);
        expectRefusal(Refusal.EXIT_UNDER_WAY);
        escrow.startExit(id);
        takes(BOB, bob, 0);
        skip(1);
        refused(page(2, 100, 20), Refusal.CLOSED);
        takes(ANN, ann, 130);
        takes(BOB, bob, 70);
    }

    function test_a_newer_checkpoint_cancels_an_exit() public {
        skip(TIMEOUT);
        escrow.startExit(id);
        skip(WINDOW - 1);
        submit(page(1, 100, 0));
        skip(1);
        takes(BOB, bob, 0);
        exit(id);
        takes(BOB, bob, 0);
        takes(ANN, ann, 200);
    }

    function test_a_deposit_that_races_an_exit_comes_back_or_is_refused() public {
        submit(page(1, 30, 0));
        skip(TIMEOUT);
        pay(id, BOB, bob, 5);
        escrow.startExit(id);
        expectRefusal(Refusal.EXIT_UNDER_WAY);
        pay(id, BOB, bob, 7);
        skip(WINDOW);
        expectRefusal(Refusal.CLOSED);
        pay(id, BOB, bob, 9);
        takes(BOB, bob, 75);
    }

    function test_a_deposit_that_races_the_close_comes_back() public {
        pay(id, "cat", eve, 5);
        close(page(1, 30, 0));
        takes("cat", eve, 5);
    }

    function test_a_recipient_cannot_re_enter() public {
        ReenteringRecipient thief = new ReenteringRecipient();
        pay(id, "thief", address(thief), 10);
        exit(id);
        thief.arm(address(escrow), abi.encodeCall(Escrow.withdraw, (id, "thief", address(thief), address(thief))));
        takes("thief", address(thief), 10);
        require(thief.refusal() == ReentrancyGuard.ReentrancyGuardReentrantCall.selector);
    }

    function test_a_token_cannot_re_enter() public {
        bytes32 vault = escrow.open(terms("tokens", address(token)));
        token.arm(address(escrow), abi.encodeCall(Escrow.deposit, (vault, ANN, ann, 10)));
        escrow.deposit(vault, ANN, ann, 10);
        require(token.refusal() == ReentrancyGuard.ReentrancyGuardReentrantCall.selector);
        vm.assertEq(escrow.account(vault, ANN, ann).claim, 10);
    }

    function test_a_recipient_that_reverts_holds_nobody_up_and_may_name_another() public {
        address stuck = address(new RevertingRecipient());
        pay(id, "cat", stuck, 10);
        exit(id);
        expectRefusal(Refusal.UNPAID);
        escrow.withdraw(id, "cat", stuck, stuck);
        takes(ANN, ann, 100);
        vm.prank(stuck);
        escrow.withdraw(id, "cat", stuck, eve);
        vm.assertEq(eve.balance, 10 * CHIP);
    }

    function test_a_token_that_takes_a_fee_never_leaves_the_escrow_short() public {
        bytes32 vault = escrow.open(terms("tokens", address(token)));
        escrow.deposit(vault, ANN, ann, 10);
        escrow.deposit(vault, BOB, bob, 10);
        token.setFees(0, 1);
        expectRefusal(Refusal.INEXACT_TOKEN);
        escrow.deposit(vault, ANN, ann, 10);

        exit(vault);
        token.setFees(1, 0);
        expectRefusal(Refusal.INEXACT_TOKEN);
        escrow.withdraw(vault, ANN, ann, ann);
        token.setFees(0, 1);
        escrow.withdraw(vault, ANN, ann, ann);
        vm.assertEq(token.balanceOf(ann), 10 * CHIP - 1);
        vm.assertEq(token.balanceOf(address(escrow)), 10 * CHIP);
    }
}

// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {Escrow} from "../src/Escrow.sol";
import {vm} from "./Vm.sol";

/// Makes one call when it is told to, and remembers how that call failed.
contract Intruder {
    address private target;
    bytes private data;
    bytes4 public refusal;

    function arm(address target_, bytes calldata data_) external {
        (target, data) = (target_, data_);
    }

    function intrude() internal {
        address callee = target;
        if (callee == address(0)) return;
        target = address(0);
        (bool ok, bytes memory reason) = callee.call(data);
        // The first four bytes are the error's selector.
        // forge-lint: disable-next-line(unsafe-typecast)
        if (!ok) refusal = bytes4(reason);
    }
}

contract ReenteringRecipient is Intruder {
    receive() external payable {
        intrude();
    }
}

contract RevertingRecipient {
    receive() external payable {
        revert();
    }
}

/// A token that can take a fee from either side of a transfer, and call back in the middle of one.
contract Token is ERC20("Test", "TEST"), Intruder {
    uint256 private senderFee;
    uint256 private recipientFee;

    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }

    function setFees(uint256 sender, uint256 recipient) external {
        (senderFee, recipientFee) = (sender, recipient);
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (from == address(0)) return;
        super._update(from, address(0), senderFee);
        super._update(to, address(0), recipientFee);
        intrude();
    }
}

/// An escrow, a token, and three cashiers of whom two are a quorum.
abstract contract EscrowFixture {
    uint128 internal constant CHIP = 1000;
    uint32 internal constant TIMEOUT = 1 days;
    uint32 internal constant WINDOW = 1 hours;

    Escrow internal escrow;
    Token internal token;
    /// In rising order of address.
    uint256[3] internal keys = [2, 3, 1];

    function setUp() public virtual {
        escrow = new Escrow();
        token = new Token();
        vm.deal(address(this), 1e30);
        token.mint(address(this), 1e30);
        token.approve(address(escrow), type(uint256).max);
    }

    function terms(bytes32 table, address asset) internal view returns (Escrow.Terms memory) {
        address[] memory cashiers = new address[](3);
        for (uint256 i; i < 3; ++i) {
            cashiers[i] = vm.addr(keys[i]);
        }
        return Escrow.Terms(table, asset, CHIP, TIMEOUT, WINDOW, 2, cashiers);
    }

    function signature(uint256 key, Escrow.Checkpoint memory checkpoint) internal view returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, escrow.digest(checkpoint));
        return abi.encodePacked(r, s, v);
    }

    function quorum(Escrow.Checkpoint memory checkpoint) internal view returns (bytes[] memory signatures) {
        signatures = new bytes[](2);
        signatures[0] = signature(keys[0], checkpoint);
        signatures[1] = signature(keys[2], checkpoint);
    }
}

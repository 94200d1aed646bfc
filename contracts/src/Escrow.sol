// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";

/// Why a call is refused. Nodes and wallets show a sentence as it is, and a custom error only as hex.
library Refusal {
    string internal constant BAD_CASHIERS = "a table has 1 to 16 different cashiers, and a quorum of more than half";
    string internal constant BAD_WAIT = "a timeout or window is from 1 second to 365 days";
    string internal constant BAD_ASSET = "the chip size is zero, or the token does not exist";
    string internal constant NOT_OPEN = "no vault is open with these terms";
    string internal constant CLOSED = "the vault has closed";
    string internal constant EXIT_UNDER_WAY = "an exit is under way";
    string internal constant BAD_ACCOUNT = "the identity or address is zero, or the address is the escrow's";
    string internal constant WRONG_AMOUNT = "a deposit is at least one chip, paid exactly in the vault's token";
    string internal constant INEXACT_TOKEN = "the token moved another amount, as one that takes a fee does";
    string internal constant STALE_CHECKPOINT = "the vault has this checkpoint or a newer one";
    string internal constant TOO_FEW_SIGNATURES = "the checkpoint has fewer signatures than the quorum";
    string internal constant NOT_CASHIER = "a signature is not a cashier's on this checkpoint";
    string internal constant SIGNERS_OUT_OF_ORDER = "a signer is repeated or out of order";
    string internal constant LINES_OUT_OF_ORDER = "an account is repeated or out of order";
    string internal constant NOT_DEPOSITED = "the checkpoint counts more chips than an account has deposited";
    string internal constant RELEASE_TAKEN_BACK = "the checkpoint lowers an account's cash-outs or refunds";
    string internal constant UNBALANCED = "the checkpoint makes or loses chips";
    string internal constant TOO_EARLY = "the timeout has not passed";
    string internal constant NOT_YOUR_ACCOUNT = "only the payout address may name another recipient";
    string internal constant NOTHING_TO_WITHDRAW = "the account has nothing to withdraw now";
    string internal constant UNPAID = "the recipient refused; the payout address may name another";
}

/// @title Holds the stakes of Cutcard tables, and pays on a quorum of cashiers or after an exit
/// @notice No owner, no upgrade, no pause. Amounts are chips unless they say otherwise.
/// @dev Every call keeps two rules, whatever the cashiers sign. Together they stop a vault from paying out more than
/// was put into it:
///   1. the claims of a vault's accounts add up to its deposits;
///   2. in each account, withdrawn <= claim, and withdrawn <= released <= claim while the vault is not closed.
contract Escrow is ReentrancyGuard {
    using SafeERC20 for IERC20;

    /// What a table's charter says about its money. The hash of the terms names the vault, so whoever opens a
    /// table's id first with other terms has only opened a vault that nobody uses.
    struct Terms {
        bytes32 table;
        address token; // zero for the chain's own coin
        uint128 chipSize; // the token's smallest units in one chip
        uint32 timeout; // seconds without a checkpoint before an exit may start
        uint32 window; // seconds in which a newer checkpoint cancels an exit
        uint8 quorum;
        address[] cashiers;
    }

    /// One account in a checkpoint. All but `balance` are running totals.
    struct Line {
        bytes32 identity;
        address payout;
        uint64 balance;
        uint64 paidIn; // deposits that entered the ledger
        uint64 cashedOut;
        uint64 refunded; // deposits that never will
    }

    /// The ledger after one page. Lines rise by identity, then by payout address.
    struct Checkpoint {
        bytes32 vault;
        uint64 page;
        bytes32 head;
        bool closing;
        Line[] lines;
    }

    struct Vault {
        address token;
        uint32 timeout;
        uint32 window;
        uint8 quorum; // zero until opened
        uint128 chipSize;
        uint64 deposited;
        uint64 deposits;
        uint64 openedInBlock;
        uint64 page;
        bool checkpointed;
        uint48 heardAt; // when it was opened or last checkpointed
        uint48 closesAt; // zero while no exit or closing is under way
        bytes32 head;
    }

    /// An account is an identity *and* a payout address. A stranger who deposits in someone's name with his own
    /// address funds a separate account, which cashiers never count as that player's.
    struct Account {
        uint64 deposited;
        uint64 claim; // all that it gets once the vault closes
        uint64 released; // the part of the claim that it may take before then
        uint64 withdrawn;
    }

    uint256 private constant MAX_CASHIERS = 16;
    uint256 private constant MAX_WAIT = 365 days;

    bytes32 private constant DOMAIN_TYPE =
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    bytes32 private constant LINE_TYPE = keccak256(
        "Line(bytes32 identity,address payout,uint64 balance,uint64 paidIn,uint64 cashedOut,uint64 refunded)"
    );
    bytes32 private constant CHECKPOINT_TYPE = keccak256(
        "Checkpoint(bytes32 vault,uint64 page,bytes32 head,bool closing,Line[] lines)"
        "Line(bytes32 identity,address payout,uint64 balance,uint64 paidIn,uint64 cashedOut,uint64 refunded)"
    );

    mapping(bytes32 vault => Vault) private _vaults;
    mapping(bytes32 vault => mapping(address => bool)) private _cashiers;
    mapping(bytes32 vault => mapping(bytes32 identity => mapping(address payout => Account))) private _accounts;

    event Opened(bytes32 indexed vault, bytes32 indexed table, Terms terms);
    event Deposited(bytes32 indexed vault, bytes32 indexed identity, address payout, uint64 number, uint64 chips);
    event Checkpointed(bytes32 indexed vault, uint64 page, bytes32 head, bool closing);
    event ExitStarted(bytes32 indexed vault, uint48 closesAt);
    event Withdrawn(bytes32 indexed vault, bytes32 indexed identity, address payout, address to, uint64 chips);

    /// Opens the vault with these terms. Anyone may, and opening it again changes nothing.
    function open(Terms calldata terms) external nonReentrant returns (bytes32 id) {
        id = keccak256(abi.encode(terms));
        Vault storage v = _vaults[id];
        if (v.quorum != 0) return id;

        uint256 n = terms.cashiers.length;
        require(n <= MAX_CASHIERS && terms.quorum <= n && 2 * uint256(terms.quorum) > n, Refusal.BAD_CASHIERS);
        require(terms.timeout != 0 && terms.timeout <= MAX_WAIT, Refusal.BAD_WAIT);
        require(terms.window != 0 && terms.window <= MAX_WAIT, Refusal.BAD_WAIT);
        require(terms.chipSize != 0 && (terms.token == address(0) || terms.token.code.length != 0), Refusal.BAD_ASSET);
        for (uint256 i; i < n; ++i) {
            address cashier = terms.cashiers[i];
            require(cashier != address(0) && !_cashiers[id][cashier], Refusal.BAD_CASHIERS);
            _cashiers[id][cashier] = true;
        }
        v.token = terms.token;
        v.timeout = terms.timeout;
        v.window = terms.window;
        v.quorum = terms.quorum;
        v.chipSize = terms.chipSize;
        v.openedInBlock = uint64(block.number);
        v.heardAt = uint48(block.timestamp);
        emit Opened(id, terms.table, terms);
    }

    /// Pays whole chips into an account. They stay its claim until a checkpoint counts them as paid in.
    function deposit(bytes32 id, bytes32 identity, address payout, uint64 chips) external payable nonReentrant {
        Vault storage v = _live(id);
        require(v.closesAt == 0, Refusal.EXIT_UNDER_WAY);
        require(identity != 0 && _canBePaid(payout), Refusal.BAD_ACCOUNT);
        uint256 amount = uint256(chips) * v.chipSize;
        require(chips != 0 && msg.value == (v.token == address(0) ? amount : 0), Refusal.WRONG_AMOUNT);

        // The vault's total fits 64 bits, so no deposit can make a later checkpoint overflow.
        v.deposited += chips;
        Account storage a = _accounts[id][identity][payout];
        a.deposited += chips;
        a.claim += chips;
        emit Deposited(id, identity, payout, ++v.deposits, chips);

        if (v.token != address(0)) {
            IERC20 token = IERC20(v.token);
            uint256 held = token.balanceOf(address(this));
            token.safeTransferFrom(msg.sender, address(this), amount);
            require(token.balanceOf(address(this)) == held + amount, Refusal.INEXACT_TOKEN);
        }
    }

    /// Records a checkpoint that a quorum signed, and cancels any exit. Anyone may bring it.
    /// @param signatures In rising order of their signers' addresses, so that none counts twice.
    function submit(Checkpoint calldata checkpoint, bytes[] calldata signatures) external nonReentrant {
        Vault storage v = _live(checkpoint.vault);
        // A table whose host has vanished gets no further page, so it may close on the page that it has reached.
        require(
            !v.checkpointed || checkpoint.page > v.page || (checkpoint.closing && checkpoint.page == v.page),
            Refusal.STALE_CHECKPOINT
        );
        require(signatures.length >= v.quorum, Refusal.TOO_FEW_SIGNATURES);
        _checkSigners(checkpoint.vault, digest(checkpoint), signatures);
        _applyLines(checkpoint.vault, checkpoint.lines);

        v.page = checkpoint.page;
        v.head = checkpoint.head;
        v.checkpointed = true;
        v.heardAt = uint48(block.timestamp);
        v.closesAt = checkpoint.closing ? uint48(block.timestamp) : 0;
        emit Checkpointed(checkpoint.vault, checkpoint.page, checkpoint.head, checkpoint.closing);
    }

    /// After `timeout` without a checkpoint, starts the window at whose end the vault closes on the last one.
    function startExit(bytes32 id) external nonReentrant {
        Vault storage v = _live(id);
        require(v.closesAt == 0, Refusal.EXIT_UNDER_WAY);
        require(block.timestamp >= uint256(v.heardAt) + v.timeout, Refusal.TOO_EARLY);
        v.closesAt = uint48(block.timestamp) + v.window;
        emit ExitStarted(id, v.closesAt);
    }

    /// Pays all that an account may take now. Anyone may send it to the payout address; only that address may name
    /// another recipient.
    function withdraw(bytes32 id, bytes32 identity, address payout, address to) external nonReentrant {
        require(to == payout || msg.sender == payout, Refusal.NOT_YOUR_ACCOUNT);
        require(_canBePaid(to), Refusal.BAD_ACCOUNT);
        uint64 chips = withdrawable(id, identity, payout);
        require(chips != 0, Refusal.NOTHING_TO_WITHDRAW);
        _accounts[id][identity][payout].withdrawn += chips;
        emit Withdrawn(id, identity, payout, to, chips);

        Vault storage v = _vaults[id];
        uint256 amount = uint256(chips) * v.chipSize;
        if (v.token == address(0)) {
            require(LowLevelCall.callNoReturn(to, amount, ""), Refusal.UNPAID);
        } else {
            // A token that charged this contract a fee would take it from the other accounts.
            IERC20 token = IERC20(v.token);
            uint256 held = token.balanceOf(address(this));
            token.safeTransfer(to, amount);
            require(token.balanceOf(address(this)) + amount == held, Refusal.INEXACT_TOKEN);
        }
    }

    /// A vault's state; all zero if it was never opened.
    function vault(bytes32 id) external view returns (Vault memory) {
        return _vaults[id];
    }

    /// An account's totals.
    function account(bytes32 id, bytes32 identity, address payout) external view returns (Account memory) {
        return _accounts[id][identity][payout];
    }

    /// The chips that `withdraw` would pay now.
    function withdrawable(bytes32 id, bytes32 identity, address payout) public view returns (uint64) {
        Account storage a = _accounts[id][identity][payout];
        return (_closed(_vaults[id]) ? a.claim : a.released) - a.withdrawn;
    }

    /// The EIP-712 hash that cashiers sign.
    /// @dev OpenZeppelin's `EIP712` keeps the domain in immutables. Without them the code is the same on every chain,
    /// and a client compares it byte for byte.
    function digest(Checkpoint calldata checkpoint) public view returns (bytes32) {
        bytes32[] memory lines = new bytes32[](checkpoint.lines.length);
        for (uint256 i; i < lines.length; ++i) {
            lines[i] = keccak256(abi.encode(LINE_TYPE, checkpoint.lines[i]));
        }
        bytes32 domain = keccak256(
            abi.encode(DOMAIN_TYPE, keccak256("Cutcard escrow"), keccak256("1"), block.chainid, address(this))
        );
        bytes32 message = keccak256(
            abi.encode(
                CHECKPOINT_TYPE,
                checkpoint.vault,
                checkpoint.page,
                checkpoint.head,
                checkpoint.closing,
                keccak256(abi.encodePacked(lines))
            )
        );
        return MessageHashUtils.toTypedDataHash(domain, message);
    }

    function _checkSigners(bytes32 id, bytes32 hash, bytes[] calldata signatures) private view {
        address last;
        for (uint256 i; i < signatures.length; ++i) {
            address signer = ECDSA.recoverCalldata(hash, signatures[i]);
            require(_cashiers[id][signer], Refusal.NOT_CASHIER);
            require(signer > last, Refusal.SIGNERS_OUT_OF_ORDER);
            last = signer;
        }
    }

    /// Claims only move among the listed accounts, so rule 1 holds even if a checkpoint leaves an account out.
    function _applyLines(bytes32 id, Line[] calldata lines) private {
        uint256 claimsBefore;
        uint256 claimsAfter;
        for (uint256 i; i < lines.length; ++i) {
            Line calldata line = lines[i];
            require(i == 0 || _precedes(lines[i - 1], line), Refusal.LINES_OUT_OF_ORDER);
            require(_canBePaid(line.payout), Refusal.BAD_ACCOUNT);
            Account storage a = _accounts[id][line.identity][line.payout];
            require(uint256(line.paidIn) + line.refunded <= a.deposited, Refusal.NOT_DEPOSITED);

            uint256 claim = uint256(line.balance) + line.cashedOut + (a.deposited - line.paidIn);
            uint256 released = uint256(line.cashedOut) + line.refunded;
            require(released >= a.released, Refusal.RELEASE_TAKEN_BACK);
            claimsBefore += a.claim;
            claimsAfter += claim;
            a.claim = SafeCast.toUint64(claim);
            a.released = SafeCast.toUint64(released);
        }
        require(claimsAfter == claimsBefore, Refusal.UNBALANCED);
    }

    function _precedes(Line calldata a, Line calldata b) private pure returns (bool) {
        return a.identity < b.identity || (a.identity == b.identity && a.payout < b.payout);
    }

    function _live(bytes32 id) private view returns (Vault storage v) {
        v = _vaults[id];
        require(v.quorum != 0, Refusal.NOT_OPEN);
        require(!_closed(v), Refusal.CLOSED);
    }

    function _closed(Vault storage v) private view returns (bool) {
        return v.closesAt != 0 && block.timestamp >= v.closesAt;
    }

    function _canBePaid(address to) private view returns (bool) {
        return to != address(0) && to != address(this);
    }
}

//! The types, calls and events of `contracts/src/Escrow.sol`, under their Solidity names.

use alloy_sol_types::sol;
use serde::{Deserialize, Serialize};

sol! {
    /// The escrow parameters of a table's configuration.
    #[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
    struct Terms {
        /// The table id.
        bytes32 table;
        /// An ERC-20 token, or zero for the chain's own coin.
        address token;
        /// The token's smallest units in one chip.
        uint128 chipSize;
        /// Seconds without a checkpoint before an exit may start.
        uint32 timeout;
        /// Seconds in which a newer checkpoint cancels an exit.
        uint32 window;
        /// The signatures that a checkpoint needs: more than half of the cashiers.
        uint8 quorum;
        /// The cashiers' addresses, in configuration order.
        address[] cashiers;
    }

    /// One account in a checkpoint, in chips.
    #[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    struct Line {
        /// The player's Ed25519 key, or zero for the rake.
        bytes32 identity;
        /// The address that the identity has signed for in the ledger.
        address payout;
        /// Chips at the table.
        uint64 balance;
        /// All deposits that have entered the ledger.
        uint64 paidIn;
        /// All cash-outs.
        uint64 cashedOut;
        /// All deposits that can no longer enter the ledger.
        uint64 refunded;
    }

    /// The ledger after one page.
    #[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
    struct Checkpoint {
        /// The hash of the terms, and so of the table id.
        bytes32 vault;
        /// The page's number.
        uint64 page;
        /// The ledger's head after that page.
        bytes32 head;
        /// Whether this checkpoint closes the vault, which also releases balances.
        bool closing;
        /// Every account that the ledger has ever had, sorted by identity and then by payout
        /// address.
        Line[] lines;
    }

    /// A vault's state.
    #[derive(Debug, PartialEq, Eq, Serialize)]
    struct Vault {
        /// Copy of [`Terms::token`].
        address token;
        /// Copy of [`Terms::timeout`].
        uint32 timeout;
        /// Copy of [`Terms::window`].
        uint32 window;
        /// Copy of [`Terms::quorum`], or zero if the vault was never opened.
        uint8 quorum;
        /// Copy of [`Terms::chipSize`].
        uint128 chipSize;
        /// All chips ever deposited.
        uint64 deposited;
        /// The number of the last deposit; the first is 1.
        uint64 deposits;
        /// The contract's `block.number` at the opening. It is not an RPC height: on Arbitrum it is
        /// Ethereum's.
        uint64 openedInBlock;
        /// The page of the last checkpoint.
        uint64 page;
        /// Whether there has been a checkpoint.
        bool checkpointed;
        /// Unix time of the opening or of the last checkpoint.
        uint48 heardAt;
        /// Unix time at which the vault closes or closed, or zero.
        uint48 closesAt;
        /// The head of the last checkpoint.
        bytes32 head;
    }

    /// An account's totals, in chips.
    #[derive(Debug, PartialEq, Eq, Serialize)]
    struct Account {
        /// Sum of the account's deposits.
        uint64 deposited;
        /// Total amount owed to the account once the vault closes.
        uint64 claim;
        /// The part of `claim` that can be withdrawn before the vault closes.
        uint64 released;
        /// The part of `claim` that has been withdrawn.
        uint64 withdrawn;
    }

    /// The escrow. Its source describes each call and event.
    #[derive(Debug, PartialEq, Eq)]
    #[allow(missing_docs)]
    interface Escrow {
        function open(Terms terms) external returns (bytes32);
        function deposit(bytes32 id, bytes32 identity, address payout, uint64 chips)
            external payable;
        function submit(Checkpoint checkpoint, bytes[] signatures) external;
        function startExit(bytes32 id) external;
        function withdraw(bytes32 id, bytes32 identity, address payout, address to) external;
        function vault(bytes32 id) external view returns (Vault);
        function account(bytes32 id, bytes32 identity, address payout)
            external view returns (Account);
        function withdrawable(bytes32 id, bytes32 identity, address payout)
            external view returns (uint64);

        event Opened(bytes32 indexed vault, bytes32 indexed table, Terms terms);
        event Deposited(
            bytes32 indexed vault, bytes32 indexed identity, address payout, uint64 number,
            uint64 chips
        );
        event Checkpointed(bytes32 indexed vault, uint64 page, bytes32 head, bool closing);
        event ExitStarted(bytes32 indexed vault, uint48 closesAt);
        event Withdrawn(
            bytes32 indexed vault, bytes32 indexed identity, address payout, address to,
            uint64 chips
        );
    }

    /// The ERC-20 functions that a deposit uses.
    #[allow(missing_docs)]
    interface Erc20 {
        function allowance(address owner, address spender) external view returns (uint256);
        function approve(address spender, uint256 amount) external returns (bool);
        function balanceOf(address owner) external view returns (uint256);
    }
}

-- Hand numbers are 8 bytes, big-endian: they sort as numbers, and SQLite's integers are a bit too short.

-- `newest` is the signature up to which the history is read. A walk that is under way began at `top`, and has
-- come back as far as `before`.
CREATE TABLE tables (
    address BLOB PRIMARY KEY, program BLOB NOT NULL,
    newest TEXT, top TEXT, before TEXT,
    slim_buffer BLOB, duel_state BLOB
);

-- Chunks and jackpot memos that the program wrote, byte for byte. Verdicts are never stored.
CREATE TABLE records (
    address BLOB NOT NULL, hand BLOB NOT NULL, signature TEXT NOT NULL, ordinal INTEGER NOT NULL,
    slot INTEGER NOT NULL, time INTEGER, is_receipt INTEGER NOT NULL, data BLOB NOT NULL,
    seen INTEGER NOT NULL DEFAULT (unixepoch()),
    UNIQUE (address, hand, signature, ordinal)
);
CREATE INDEX receipts ON records (slot) WHERE is_receipt;

-- Forgeries and unusable records, as findings in JSON. `hand` is empty if they name none.
CREATE TABLE refused (
    address BLOB NOT NULL, hand BLOB NOT NULL, finding TEXT NOT NULL,
    PRIMARY KEY (address, hand, finding)
) WITHOUT ROWID;

-- Transactions that were listed but could not be read. Every run asks for them again.
CREATE TABLE missed (
    address BLOB NOT NULL, signature TEXT NOT NULL, reason TEXT NOT NULL,
    PRIMARY KEY (address, signature)
) WITHOUT ROWID;

-- Who took part in which hand.
CREATE TABLE players (
    wallet BLOB NOT NULL, address BLOB NOT NULL, hand BLOB NOT NULL, slot INTEGER NOT NULL,
    PRIMARY KEY (wallet, address, hand)
) WITHOUT ROWID;

//! Pay-ins, payments, and the intents that are recorded before each payment.

use cutcard_platform::sqlite::StorageContext;
use cutcard_protocol::funding::Certificate;
use cutcard_protocol::{Hash, Id, decode, encode};
use cutcard_rules::Chips;
use serde::Serialize;

use super::CashierStore;
use crate::error::Error;

/// Inserts the difference between the running total `$4` and the sum of the earlier transfers, if
/// it is positive. It is therefore idempotent.
const INSERT_TRANSFER: &str = "
    INSERT INTO transfers SELECT $1, $2, $3, $4, $4 - moved
    FROM (SELECT coalesce(sum(chips), 0) AS moved FROM transfers
        WHERE table_id = $1 AND player = $2 AND way = $3)
    WHERE $4 > moved";

/// One player's transfers at one table.
#[derive(Clone, Debug, Serialize)]
pub struct Account {
    /// Public key of the account owner.
    pub id: Id,
    /// The total that the player has paid in.
    pub paid_in: Chips,
    /// The total that the player has been paid.
    pub paid_out: Chips,
    /// The number of payments that make up `paid_out`.
    pub payments: u64,
    /// `paid_out` minus `paid_in`.
    pub net: i64,
}

/// The accounts of one table.
#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    /// The table's id.
    pub table: Hash,
    /// Whether the table has closed and all of its payments are complete.
    pub finished: bool,
    /// Pay-ins minus payments. It is 0 once all players have cashed out.
    pub held: i64,
    /// One account for each player who has a transfer, ordered by id.
    pub accounts: Vec<Account>,
}

impl CashierStore {
    /// Records the pay-ins of `certificate`, and an intent for each payment that it requires,
    /// atomically.
    pub(crate) async fn record_intents(&self, certificate: &Certificate) -> Result<(), Error> {
        let checkpoint = &certificate.checkpoint;
        let evidence = encode(certificate);
        let mut transaction = self.pool.begin().await.in_store(&self.file)?;
        for account in &checkpoint.accounts {
            let table = &checkpoint.table.0[..];
            let player = &account.id.0[..];
            let amount_due = checkpoint.compute_amount_due(account) as i64;
            let pay_in = sqlx::query(INSERT_TRANSFER).bind(table).bind(player).bind("in");
            pay_in
                .bind((account.paid_in + account.refunded) as i64)
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
            let intent = sqlx::query(
                "INSERT INTO intents (table_id, player, total, certificate)
                SELECT $1, $2, $3, $4 WHERE $3 > 0
                ON CONFLICT DO NOTHING",
            );
            intent
                .bind(table)
                .bind(player)
                .bind(amount_due)
                .bind(&evidence[..])
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        Ok(transaction.commit().await.in_store(&self.file)?)
    }

    /// Returns each player's highest running total among the intents whose status is `is_done`.
    pub(crate) async fn list_intents(
        &self,
        table: Hash,
        is_done: bool,
    ) -> Result<Vec<(Id, Chips)>, Error> {
        let select = sqlx::query_as(
            "SELECT player, max(total) FROM intents WHERE table_id = $1 AND done = $2 GROUP BY \
            player",
        );
        let rows: Vec<(Vec<u8>, i64)> = select
            .bind(&table.0[..])
            .bind(is_done)
            .fetch_all(&self.pool)
            .await
            .in_store(&self.file)?;
        rows.into_iter()
            .map(|(player, total)| {
                Ok((
                    decode(&player).map_err(|error| self.build_corruption_error(error))?,
                    total as Chips,
                ))
            })
            .collect()
    }

    /// Records the payment that raises the running total of `player` to `total`, if one is needed.
    pub(crate) async fn record_payment(
        &self,
        table: Hash,
        player: Id,
        total: Chips,
    ) -> Result<(), Error> {
        let transfer =
            sqlx::query(INSERT_TRANSFER).bind(&table.0[..]).bind(&player.0[..]).bind("out");
        Ok(transfer.bind(total as i64).execute(&self.pool).await.map(drop).in_store(&self.file)?)
    }

    pub(crate) async fn mark_intents_done(
        &self,
        table: Hash,
        player: Id,
        total: Chips,
    ) -> Result<(), Error> {
        let update = sqlx::query(
            "UPDATE intents SET done = 1 WHERE table_id = $1 AND player = $2 AND total <= $3",
        );
        Ok(update
            .bind(&table.0[..])
            .bind(&player.0[..])
            .bind(total as i64)
            .execute(&self.pool)
            .await
            .map(drop)
            .in_store(&self.file)?)
    }

    /// Lists the tables that have a transfer, oldest first.
    pub async fn list_statements(&self) -> Result<Vec<Statement>, Error> {
        let select = sqlx::query_as(
            "SELECT id, finished, player, sum(iif(way = 'in', chips, 0)),
                sum(iif(way = 'out', chips, 0)),
                sum(way = 'out')
            FROM tables JOIN transfers ON table_id = id GROUP BY id, player
            ORDER BY tables.rowid, player",
        );
        type Row = (Vec<u8>, bool, Vec<u8>, i64, i64, i64);
        let rows: Vec<Row> = select.fetch_all(&self.pool).await.in_store(&self.file)?;
        let mut statements = Vec::<Statement>::new();
        for (table, finished, player, paid_in, paid_out, payments) in rows {
            let table = decode(&table).map_err(|error| self.build_corruption_error(error))?;
            let id = decode(&player).map_err(|error| self.build_corruption_error(error))?;
            let create_statement = || Statement { table, finished, held: 0, accounts: Vec::new() };
            let mut statement =
                statements.pop_if(|last| last.table == table).unwrap_or_else(create_statement);
            statement.held += paid_in - paid_out;
            statement.accounts.push(Account {
                id,
                paid_in: paid_in as Chips,
                paid_out: paid_out as Chips,
                payments: payments as u64,
                net: paid_out - paid_in,
            });
            statements.push(statement);
        }
        Ok(statements)
    }
}

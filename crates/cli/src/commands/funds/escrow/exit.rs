//! `cutcard escrow exit`

use anyhow::ensure;
use cutcard_chains::escrow::Stage;

use super::context::AccountArgs;
use super::progress::print_event;
use crate::{GlobalArgs, output};

pub fn run(account: &AccountArgs, global: &GlobalArgs) -> anyhow::Result<()> {
    let wallet = account.node.load_wallet()?;
    account.with_escrow_context(global, async |mut context| {
        let session = &mut context.session;
        ensure!(
            session.status.stage != Stage::Unopened,
            "nothing has been deposited at this table"
        );
        session.advance_exit(&wallet, print_event).await?;
        let next_step = match session.status.stage {
            Stage::Open { .. } => "Run this again then.",
            Stage::Exiting { .. } => "Run `cutcard escrow withdraw` then.",
            Stage::Unopened | Stage::Closed => "Run `cutcard escrow withdraw`.",
        };
        Ok(output::print_line(format_args!("{} {next_step}", context.format_stage()))?)
    })
}

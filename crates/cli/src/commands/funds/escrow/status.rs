//! `cutcard escrow status`

use cutcard_chains::escrow::trust;
use cutcard_rpc::evm::VaultSession;
use serde_json::json;

use super::context::{AccountArgs, EscrowContext};
use crate::{GlobalArgs, output};

pub fn run(account: &AccountArgs, as_json: bool, global: &GlobalArgs) -> anyhow::Result<()> {
    account.with_escrow_context(global, async |context| print_status(&context, as_json).await)
}

async fn print_status(context: &EscrowContext, as_json: bool) -> anyhow::Result<()> {
    let config = &context.config;
    let VaultSession { escrow, status, certificate } = &context.session;
    let id = context.identity.id();
    let mut account = None;
    if let Some(payout) = context.payout {
        let id = id.0.into();
        let address = payout.0.into();
        account = Some((
            payout,
            escrow.get_account(id, address).await?,
            escrow.get_withdrawable(id, address).await?,
        ));
    }
    let on_chain = status.vault.checkpointed.then_some(status.vault.page);
    let line = context.session.get_view().find_certified_account(id);
    if as_json {
        let account = account.map(|(payout, totals, withdrawable)| {
            json!({
                "payout": payout,
                "deposited": totals.deposited,
                "withdrawn": totals.withdrawn,
                "withdrawable": withdrawable,
            })
        });
        return output::print_json(&json!({
            "vault": escrow.terms().compute_vault_id(),
            "terms": config.get_cashiers(),
            "state": status.stage,
            "deposited": status.vault.deposited,
            "page_on_chain": on_chain,
            "newest_page": certificate.as_ref().map(|it| it.checkpoint.page),
            "line": line,
            "account": account,
        }));
    }
    trust(config).into_iter().try_for_each(output::print_line)?;
    output::print_line(format_args!("\n{}", context.format_stage()))?;
    let format_page = |page: Option<u64>| page.map_or("none".into(), |page| format!("page {page}"));
    let newest = format_page(certificate.as_ref().map(|it| it.checkpoint.page));
    output::print_line(format_args!(
        "The newest checkpoint is: {newest}. On the chain: {}.",
        format_page(on_chain)
    ))?;
    if let Some((payout, totals, withdrawable)) = account {
        output::print_line(format_args!(
            "You have deposited {} for {payout}, have {} at the table, have withdrawn {}, and can \
            withdraw {withdrawable}.",
            totals.deposited,
            line.map_or(0, |line| line.balance),
            totals.withdrawn
        ))?;
    }
    Ok(())
}

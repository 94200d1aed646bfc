//! A query of a player's account through an EIP-1193 wallet. It performs no I/O: the caller
//! forwards each request to the wallet.

use alloy_primitives::{Address, Bytes, U64, U256};
use alloy_sol_types::SolCall;
use cutcard_protocol::funding::{self, Certificate};
use cutcard_protocol::{Id, VerifiedTableConfig, decode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::abi::{Erc20, Escrow};
use super::reading::{OffChainState, Reading};
use super::{CONTRACT, Terms, WalletError, select_newest_certificate};

/// The argument of an EIP-1193 `request`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RpcRequest {
    method: &'static str,
    #[cfg_attr(feature = "typescript", ts(type = "unknown[]"))]
    params: Value,
    /// Whether the caller may respond with `null` if the wallet rejects the request.
    optional: bool,
}

/// Why [`Survey::read`] returned no snapshot.
#[derive(Debug)]
pub enum QueryInterrupt {
    /// The query needs the response to this request.
    Request(RpcRequest),
    /// The query has failed.
    Error(WalletError),
}

impl<E: Into<WalletError>> From<E> for QueryInterrupt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// One query of a player's account: the off-chain state, and the wallet's responses so far.
pub struct Survey {
    off_chain: OffChainState,
    /// The payout address that the player has used before, if any.
    known_payout: Option<funding::Address>,
    /// The wallet's responses, in request order.
    responses: Vec<Value>,
}

#[derive(Deserialize)]
struct Block {
    number: U64,
    timestamp: U64,
}

/// Replays the responses in request order, and interrupts the query at the first missing one.
struct ResponseReader<'a>(std::slice::Iter<'a, Value>);

impl ResponseReader<'_> {
    fn take_response<T: DeserializeOwned>(
        &mut self,
        request: RpcRequest,
    ) -> Result<T, QueryInterrupt> {
        let method = request.method;
        Ok(T::deserialize(self.0.next().ok_or(QueryInterrupt::Request(request))?)
            .map_err(|_| WalletError::Reply(method))?)
    }

    fn request_method<T: DeserializeOwned>(
        &mut self,
        method: &'static str,
        params: Value,
    ) -> Result<T, QueryInterrupt> {
        self.take_response(RpcRequest { method, params, optional: false })
    }

    fn call_contract<C: SolCall>(
        &mut self,
        to: Address,
        call: &C,
        block: U64,
    ) -> Result<C::Return, QueryInterrupt> {
        let reply: Bytes = self.take_response(build_call_request(to, call, block))?;
        Ok(C::abi_decode_returns_validate(&reply).map_err(|_| WalletError::Reply(C::SIGNATURE))?)
    }
}

fn build_call_request(to: Address, call: &impl SolCall, block: U64) -> RpcRequest {
    let params = json!([{ "to": to, "data": Bytes::from(call.abi_encode()) }, block]);
    RpcRequest { method: "eth_call", params, optional: false }
}

impl Survey {
    /// Starts a query for the player `id`, whose receipts total `drawn` chips.
    pub fn new(
        config: VerifiedTableConfig,
        id: Id,
        known_payout: Option<funding::Address>,
        drawn: u64,
    ) -> Self {
        let off_chain = OffChainState { config, id, drawn, certificate: None, serving: Vec::new() };
        Self { off_chain, known_payout, responses: Vec::new() }
    }

    /// Verifies an encoded `Option<Certificate>` from an untrusted source, and retains it if it is
    /// the newest. Returns whether it is valid.
    pub fn offer(&mut self, certificate: &[u8]) -> bool {
        let offered = decode::<Option<Certificate>>(certificate).ok();
        let Some(offered) =
            offered.filter(|it| it.iter().all(|it| it.verify(&self.off_chain.config).is_ok()))
        else {
            return false;
        };
        let current = self.off_chain.certificate.take();
        self.off_chain.certificate = select_newest_certificate(current.into_iter().chain(offered));
        true
    }

    /// Records the responses of the cashier at `cashier_index`: `info` from `/api/cashier`, and
    /// `certificate` from the table's `/checkpoint`.
    pub fn hear(&mut self, cashier_index: usize, info: &[u8], certificate: &[u8]) {
        let member = self
            .off_chain
            .config
            .get_cashiers()
            .and_then(|cashiers| cashiers.members.get(cashier_index))
            .cloned();
        if self.offer(certificate) {
            self.off_chain.serving.extend(member.zip(serde_json::from_slice(info).ok()));
        }
    }

    /// Records the `response` to the request that [`Survey::read`] last returned.
    pub fn answer(&mut self, response: Value) {
        self.responses.push(response);
    }

    /// Checks the chain, the contract's code and the vault's terms against the table configuration,
    /// and returns the account.
    pub fn read(&self) -> Result<Reading<'_>, QueryInterrupt> {
        let mut wallet = ResponseReader(self.responses.iter());
        let escrow = CONTRACT.address;
        let chain_id: U64 = wallet.request_method("eth_chainId", json!([]))?;
        let Block { number, timestamp } =
            wallet.request_method("eth_getBlockByNumber", json!(["latest", false]))?;
        let code: Bytes = wallet.request_method("eth_getCode", json!([escrow, number]))?;
        let terms = Terms::from_config_checked(&self.off_chain.config, chain_id.to(), &code)?;

        let id = terms.compute_vault_id();
        let identity = self.off_chain.id.0.into();
        let vault = wallet.call_contract(escrow, &Escrow::vaultCall { id }, number)?;
        let vault_terms = (vault.token, vault.chipSize, vault.timeout, vault.window, vault.quorum);
        if vault.quorum != 0
            && vault_terms
                != (terms.token, terms.chipSize, terms.timeout, terms.window, terms.quorum)
        {
            return Err(WalletError::OtherTerms.into());
        }

        let from = *wallet
            .request_method::<Vec<Address>>("eth_accounts", json!([]))?
            .first()
            .ok_or(WalletError::NoAccount)?;
        let build_account_call = |payout| Escrow::accountCall { id, identity, payout };
        // The known address counts only if it has a deposit. Otherwise the wallet's account is
        // used.
        let mut payout = self.known_payout.map_or(from, |known| known.0.into());
        let mut account = wallet.call_contract(escrow, &build_account_call(payout), number)?;
        if account.deposited == 0 && payout != from {
            payout = from;
            account = wallet.call_contract(escrow, &build_account_call(from), number)?;
        }
        let withdrawable = wallet.call_contract(
            escrow,
            &Escrow::withdrawableCall { id, identity, payout },
            number,
        )?;

        // The request is optional because a node may have pruned that block's state. The cashiers
        // enforce the depth in any case.
        let confirmed_height = number.saturating_sub(U64::from(
            self.off_chain.config.get_escrow().map_or(0, |escrow| escrow.depth),
        ));
        let confirmed_reply: Option<Bytes> = wallet.take_response(RpcRequest {
            optional: true,
            ..build_call_request(escrow, &build_account_call(payout), confirmed_height)
        })?;
        let confirmed = confirmed_reply.map_or(account.deposited, |reply| {
            Escrow::accountCall::abi_decode_returns_validate(&reply)
                .map_or(0, |account| account.deposited)
        });

        let (funds, allowance) = match terms.token {
            Address::ZERO => {
                (wallet.request_method("eth_getBalance", json!([from, number]))?, U256::ZERO)
            }
            token => (
                wallet.call_contract(token, &Erc20::balanceOfCall { owner: from }, number)?,
                wallet.call_contract(
                    token,
                    &Erc20::allowanceCall { owner: from, spender: escrow },
                    number,
                )?,
            ),
        };
        // The user may have switched the wallet to another chain during the query.
        Terms::from_config_checked(
            &self.off_chain.config,
            wallet.request_method::<U64>("eth_chainId", json!([]))?.to(),
            &code,
        )?;
        let now = timestamp.to();
        Ok(Reading {
            off_chain: &self.off_chain,
            chain_id,
            now,
            terms,
            vault,
            from,
            payout,
            account,
            withdrawable,
            confirmed,
            funds,
            allowance,
        })
    }
}

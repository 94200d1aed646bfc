//! Prints the TypeScript declarations of the JSON that the web client exchanges with Rust.
//!
//! `cargo xtask web` writes them to `web/src/core/types.ts`. A type that no listed type refers to
//! needs a line in `main`.

use std::any::type_name;
use std::collections::BTreeMap;

use cutcard_chains::escrow;
use cutcard_presentation::web;
use ts_rs::{Config, TS, TypeVisitor};

/// Collects the declarations of the visited types, and of all types that they refer to.
struct DeclarationCollector {
    config: Config,
    /// The declaration of each TypeScript name.
    declarations: BTreeMap<String, String>,
}

impl TypeVisitor for DeclarationCollector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Primitives and containers have no declaration of their own.
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let declaration =
            format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.declarations.insert(name.clone(), declaration.clone()) {
            None => T::visit_dependencies(self),
            Some(previous) => assert!(
                previous == declaration,
                "`{}` is not the only type named `{name}`: add `#[ts(rename)]` to one of them",
                type_name::<T>()
            ),
        }
    }
}

fn main() {
    // `JSON.parse` returns a `number` for every integer.
    let config = Config::new().with_large_int("number");
    let mut collector = DeclarationCollector { config, declarations: BTreeMap::new() };

    collector.visit::<cutcard_presentation::Catalog>();
    collector.visit::<web::AuditResult>();
    collector.visit::<web::SeatEvent>();
    collector.visit::<web::TableView>();
    collector.visit::<cutcard_histories::Frame>();
    collector.visit::<cutcard_histories::HandDetails>();
    collector.visit::<cutcard_histories::HandSummary>();
    collector.visit::<cutcard_presentation::DisplayedHand>();
    collector.visit::<cutcard_protocol::Decision>();
    collector.visit::<cutcard_protocol::Form>();
    collector.visit::<cutcard_protocol::directory::Listing>();
    collector.visit::<cutcard_protocol::messages::HostInfo>();
    collector.visit::<escrow::EscrowOperation>();
    collector.visit::<escrow::RpcRequest>();
    collector.visit::<escrow::Statement>();
    collector.visit::<escrow::Step>();
    collector.visit::<escrow::TrustRow>();

    println!("// Generated from the Rust types by `cargo xtask web`. Do not edit.");
    for declaration in collector.declarations.values() {
        println!("\n{declaration}");
    }
}

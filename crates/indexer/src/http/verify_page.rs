//! The "verify this hand" page. It is plain HTML, with no script.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Html;
use cutcard_chains::fastpoker::{Address, compute_verdict};

use super::api::{ApiError, QueryParams};
use crate::{Store, StoreError};

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) async fn handle_verify_page(
    State(store): State<Store>,
    options: QueryParams,
) -> Result<(StatusCode, Html<String>), ApiError> {
    let [table, hand] =
        ["table", "hand"].map(|name| options.get(name).map_or("", |text| text.trim()));
    let tables = store.list_tables().await?;
    let render_error =
        |status, text: &str| (status, format!(r#"<p role="alert">{}"#, escape_html(text)));
    let (status, result) = match (table.parse(), hand.trim_start_matches('#').parse()) {
        _ if table.is_empty() && hand.is_empty() => {
            (StatusCode::OK, render_overview(&store, &tables).await?)
        }
        (Ok(table), Ok(hand)) if tables.contains(&table) => {
            (StatusCode::OK, render_result(&store, table, hand).await?)
        }
        (Ok(_), Ok(_)) => {
            render_error(StatusCode::NOT_FOUND, "This index does not follow that table.")
        }
        (Err(error), _) => {
            render_error(StatusCode::BAD_REQUEST, &format!("That is no table: {error}."))
        }
        (_, Err(_)) => {
            render_error(StatusCode::BAD_REQUEST, "A hand's number is a whole number, such as 12.")
        }
    };
    let table = escape_html(table);
    let hand = escape_html(hand);
    let body = format!(
        r#"<form><label>Table <input name="table" value="{table}" required spellcheck="false"></label>
        <label>Hand <input name="hand" value="{hand}" required inputmode="numeric"></label>
        <button>Verify</button></form>{result}"#
    );
    Ok((status, Html(include_str!("verify_page.html").replace("<!-- body -->", &body))))
}

fn format_hand_link(table: Address, hand: u64) -> String {
    format!(r#"<a href="?table={table}&amp;hand={hand}">hand {hand}</a>"#)
}

async fn render_overview(store: &Store, tables: &[Address]) -> Result<String, StoreError> {
    let mut html = "<h2>Tables in this index</h2><ul>".to_owned();
    for &table in tables {
        let hands: Vec<_> = store
            .list_hands(table, u64::MAX, 5)
            .await?
            .into_iter()
            .map(|hand| format_hand_link(table, hand))
            .collect();
        html += &format!(
            "<li><code>{table}</code><br>{}",
            if hands.is_empty() { "no hands yet".into() } else { hands.join(", ") }
        );
    }
    Ok(html + "</ul>")
}

async fn render_result(store: &Store, table: Address, hand: u64) -> Result<String, StoreError> {
    let (audit, findings) = store.audit_hand(table, hand).await?;
    let verdict = compute_verdict(&findings);
    let mut html = format!(r#"<h2 class="verdict {verdict}">Hand {hand} is {verdict}</h2><ul>"#);
    html.extend(
        findings.iter().map(|finding| format!("<li>{}", escape_html(&finding.to_string()))),
    );
    html += "</ul>";
    if let Some(history) =
        audit.map(|audit| audit.format_history()).filter(|lines| !lines.is_empty())
    {
        html += &format!("<pre>{}</pre>", escape_html(&history.join("\n")));
    }
    let neighbours = [hand.checked_sub(1).filter(|&hand| hand > 0), hand.checked_add(1)];
    let links: Vec<_> =
        neighbours.into_iter().flatten().map(|hand| format_hand_link(table, hand)).collect();
    Ok(html + "<nav>" + &links.join(" · ") + "</nav>")
}

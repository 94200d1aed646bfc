//! `cutcard fastpoker`, on files and against a mock Solana node.

mod crawl;
mod external_datasets;
mod index;
mod node;
mod offline;
mod table;
#[path = "../../../../chains/tests/it/fastpoker/tampering.rs"]
mod tampering;
#[path = "../../../../chains/tests/it/fastpoker/vectors.rs"]
mod vectors;
mod versions;

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::NamedTempFile;

fn build_command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutcard"));
    command.arg("fastpoker").args(args);
    command
}

/// Runs `cutcard fastpoker`, asserts that its output omits the API key, and returns the exit code
/// and the output.
fn run_fastpoker(args: &[&str]) -> (i32, String) {
    let Output { status, stdout, stderr } = build_command(args).output().unwrap();
    let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(!printed.contains("SECRETKEY"), "{printed}");
    (status.code().unwrap(), printed)
}

/// The JSON of `verify`, whose exit code agrees with its verdict.
fn run_verify(args: &[&str]) -> Value {
    let (code, printed) = run_fastpoker(&[&["verify", "--json"], args].concat());
    let result: Value = serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{printed}"));
    assert_eq!(result["verdict"], ["valid", "invalid", "", "incomplete"][code as usize]);
    result
}

/// The names of the checks that a result lists with this severity.
fn list_checks<'a>(result: &'a Value, severity: &str) -> Vec<&'a str> {
    let findings = result["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["severity"] == severity)
        .map(|finding| finding["check"].as_str().unwrap())
        .collect()
}

struct TestFile(NamedTempFile);

impl TestFile {
    fn with_contents(text: impl ToString) -> Self {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, text.to_string()).unwrap();
        Self(file)
    }

    fn get_path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

/// Fails some requests with HTTP 429 or 503, which a client must retry.
fn create_transient_fault() -> Option<node::Fault> {
    Some(Box::new(|number, _| match number {
        _ if number % 9 == 3 => Some((429, String::new())),
        5 | 11 => Some((503, String::new())),
        _ => None,
    }))
}

/// Responds with `body` to each request that satisfies `predicate`.
fn create_response_fault(
    body: &'static str,
    mut predicate: impl FnMut(&Value) -> bool + Send + 'static,
) -> Option<node::Fault> {
    Some(Box::new(move |_, request| predicate(request).then(|| (200, body.to_owned()))))
}

const NULL_RESPONSE: &str = r#"{"jsonrpc":"2.0","id":1,"result":null}"#;
const ERROR_RESPONSE: &str =
    r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32019,"message":"no history for key SECRETKEY"}}"#;

//! `cutcard mcp` under the official Python client.

use super::{build_python_command, get_repository_path};
use crate::harness::{TestEnvironment, get_binary_path};

#[test]
fn official_client_plays_verified_hand() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let advertised = environment.create_table(&host, &["--game", "stud"]);
    environment
        .run("host", &["register", &host.url, "--table", &advertised, "--name", "Obey me"])
        .expect_success();
    let script = get_repository_path("crates/cli/tests/it/bots/mcp_client.py");
    let link = environment
        .spawn_command(build_python_command().args([
            &script,
            &get_binary_path(),
            &host.url,
            &advertised,
        ]))
        .wait_for_exit()
        .expect_success();
    assert!(environment.verify_ledger(&link)["hands"].as_u64().unwrap() >= 1);
}

#[test]
fn replies_to_invalid_json_with_parse_error() {
    let environment = TestEnvironment::new();
    let mut server = environment.spawn_cutcard("agent", &["mcp"]);
    server.write_line("not json");
    server.wait_for_output("-32700");
    let reply: serde_json::Value = serde_json::from_str(&server.read_stdout()).unwrap();
    assert_eq!(reply["error"]["code"], -32700);
    assert_eq!(reply.get("id"), Some(&serde_json::Value::Null));
    server.write_line(r#"{"jsonrpc":"2.0","id":7,"method":"ping"}"#);
    server.wait_for_output(r#""id":7"#);
}

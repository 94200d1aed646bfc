//! Reading logs from a node that limits its answers.

use axum::{Json, Router, routing::post};
use cutcard_chains::{Address, B256};
use cutcard_rpc::evm::Chain;
use serde_json::{Value, json};

/// Has one event in every hundredth block, and answers for at most 1,000 blocks at a time.
async fn handle_node_request(Json(request): Json<Value>) -> Json<Value> {
    if request["method"] == "eth_chainId" {
        return Json(json!({ "result": "0x1" }));
    }
    let number = |field| {
        u64::from_str_radix(&request["params"][0][field].as_str().unwrap()[2..], 16).unwrap()
    };
    let blocks = number("fromBlock")..=number("toBlock");
    if blocks.end() - blocks.start() >= 1000 {
        return Json(json!({ "error": { "code": -32602, "message": "block range is too wide" } }));
    }
    let log = |block| {
        json!({
            "address": Address::ZERO, "topics": [], "data": "0x",
            "blockNumber": format!("{block:#x}"),
            "blockHash": B256::ZERO, "transactionHash": B256::ZERO, "logIndex": "0x0",
        })
    };
    Json(json!({ "result": blocks.filter(|block| block % 100 == 0).map(log).collect::<Vec<_>>() }))
}

#[tokio::test]
async fn splits_oversized_block_range() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, Router::new().route("/", post(handle_node_request))).into_future(),
    );
    let chain = Chain::connect(url.parse().unwrap()).await.unwrap();
    let logs = chain.get_logs(Address::ZERO, &[], 0..=5000).await.unwrap();
    assert!(logs.iter().map(|log| log.block_number).eq((0..=5000).step_by(100)));
}

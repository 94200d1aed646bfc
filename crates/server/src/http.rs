//! The error type and the response headers of an HTTP API.

use axum::Router;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use tower_http::cors::{Any, CorsLayer};

/// An error response with a plain text body.
#[derive(Debug)]
pub struct HttpError {
    status: StatusCode,
    message: String,
}

impl HttpError {
    /// Creates a response with `status`. The client sees `message`, so it must contain no secret.
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}

/// Allows cross-origin requests with `allowed_headers` to `router`, and disables MIME sniffing.
///
/// Every origin is allowed, because no route relies on a cookie or on the origin of a request.
pub fn add_api_headers(
    router: Router,
    allowed_headers: impl IntoIterator<Item = HeaderName>,
) -> Router {
    let cors =
        CorsLayer::new().allow_origin(Any).allow_headers(Vec::from_iter(allowed_headers)).vary([]);
    router.layer(cors).layer(map_response(disable_mime_sniffing))
}

async fn disable_mime_sniffing(mut response: Response) -> Response {
    let value = HeaderValue::from_static("nosniff");
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, value);
    response
}

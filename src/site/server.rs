//! Serves a site on loopback, to whoever has its address. It only reads.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;

use super::routes::Site;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::{Answer, Refusal};
use crate::system::hash::Hasher;
use crate::system::{open_files, secret};

/// Another site's name can be made to lead here.
const OWN_NAMES: [&str; 2] = ["127.0.0.1", "localhost"];
/// A connection that asks nothing for so long is closed.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
const OPEN_FILES: u64 = 8192;
const PAUSE_WITHOUT_FILES: Duration = Duration::from_millis(100);
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The address has the token.
    (header::REFERRER_POLICY, "no-referrer"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub(crate) struct Server {
    /// With the token.
    pub(crate) address: String,
    listener: TcpListener,
    router: Router,
}

fn failed(source: io::Error) -> Error {
    Error::System { action: "serve the pages", source }
}

impl Server {
    /// Prepares to serve a run or a folder of runs. `warn` is told when a run can no longer be read.
    pub(crate) fn open(
        registry: Arc<Registry>,
        folder: &Path,
        listener: TcpListener,
        warn: fn(&Error),
    ) -> Result<Self> {
        let site = Arc::new(Site::of(registry, folder, warn)?);
        let token = format!("{:032x}", u128::from_le_bytes(secret::draw()?));
        let address = format!("http://{}/{token}/", listener.local_addr().map_err(failed)?);
        let router = Router::new()
            .fallback(get(answer))
            .layer(middleware::from_fn_with_state(Hasher::digest(token.as_bytes()), admit))
            .with_state(site);
        Ok(Self { address, listener, router })
    }

    /// Answers requests until the process ends.
    pub(crate) fn serve(self) -> Result<Infallible> {
        // With a lower limit, a connection may have to wait until a silent one is closed.
        let _ = open_files::allow(OPEN_FILES);
        self.listener.set_nonblocking(true).map_err(failed)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(failed)?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(failed)?;
            // `axum::serve` would keep a silent connection for ever.
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(LONGEST_SILENCE);
            loop {
                let Ok((stream, _)) = listener.accept().await else {
                    tokio::time::sleep(PAUSE_WITHOUT_FILES).await;
                    continue;
                };
                let service = TowerToHyperService::new(self.router.clone());
                tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
            }
        })
    }
}

/// The token in a request's address, and the path after it.
fn split_path(request: &Request) -> Option<(&str, &str)> {
    request.uri().path().strip_prefix('/')?.split_once('/')
}

/// Hashes of tokens are compared, so that the time which that takes tells nothing of the right one.
async fn admit(State(token_hash): State<[u8; 32]>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    // Any port will do, as a tunnel may bring the page to another.
    let name = host.and_then(|host| host.split(':').next()).unwrap_or_default();
    let token = split_path(&request).map(|(token, _)| Hasher::digest(token.as_bytes()));
    let response = if !OWN_NAMES.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        Refusal(403, format!("this site answers only to {}", OWN_NAMES.join(" and ")))
            .into_response()
    } else if token != Some(token_hash) {
        let advice =
            "open the whole address that `joust report --serve` printed, with its last slash";
        Refusal(403, advice.to_owned()).into_response()
    } else {
        next.run(request).await
    };
    (HEADERS, response).into_response()
}

async fn answer(State(site): State<Arc<Site>>, request: Request) -> Result<Answer, Refusal> {
    let path = split_path(&request).map_or("", |(_, path)| path).to_owned();
    let query = request.uri().query().unwrap_or_default().to_owned();
    site.get(&path, &query).await
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let (kind, content) = match self {
            Self::Page(page) => ("text/html; charset=utf-8", page),
            Self::Json(json) => ("application/json", json),
            Self::Text(text) => ("text/plain; charset=utf-8", text),
        };
        ([(header::CONTENT_TYPE, kind)], content).into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, self.1).into_response()
    }
}

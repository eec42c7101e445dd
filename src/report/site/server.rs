//! Serves a run's page and every one of its games on loopback. It only reads.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use joust_core::Termination;
use joust_core::erased::Rules;
use joust_core::text::quoted;
use tiny_http::{Header, Method, Request, Response};

use super::browser::{self, Selection};
use super::listing::{Around, Filter, Listing};
use super::page;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::Summary;
use crate::standings::Figures;
use crate::store::{FolderLock, Store};

const LEAST_REST: Duration = Duration::from_secs(1);
/// Following a run takes at most one part in this many of one core.
const REST_PER_WORK: u32 = 20;
/// Another site's name can be made to lead here, and its scripts could then read the run.
const OWN_NAMES: [&str; 2] = ["127.0.0.1", "localhost"];
const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";

/// The run at one moment.
struct Snapshot {
    store: Store,
    version: String,
    rules: Option<Arc<dyn Rules>>,
    listing: Listing,
    page: String,
}

/// Changes with whatever the page shows. A repair counts as a launch.
fn version(store: &Store) -> Result<String> {
    let is_running = FolderLock::seems_held(store.folder());
    Ok(format!("{:x}-{}-{}-{is_running}", store.id, store.counted, store.launches()?.len()))
}

impl Snapshot {
    fn of(store: Store, registry: &Registry) -> Result<Self> {
        let (version, rules) = (version(&store)?, store.definition.rules(registry));
        let summary = Summary::of(Figures::of_run(&store, rules.as_deref())?);
        let listing = Listing::of(&store)?;
        let games = rules.as_deref().map(|rules| Selection::served(&store, rules, &listing));
        let page = page::served(&summary, &store, games, &version)?;
        Ok(Self { store, version, rules, listing, page })
    }

    /// The type and the content of what is at an address.
    fn get(&self, address: &str) -> Result<(&'static str, String), Refusal> {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let pair = path.strip_prefix("/pairs/").and_then(|number| number.parse::<u64>().ok());
        match (path, pair.zip(self.rules.as_deref())) {
            ("/", _) => Ok((HTML, self.page.clone())),
            ("/version", _) => Ok((TEXT, self.version.clone())),
            ("/games", _) => {
                let (filter, around) = read_query(query)?;
                let list = serde_json::to_string(&self.listing.page(&filter, around));
                Ok((JSON, list.map_err(|error| Refusal(500, error.to_string()))?))
            }
            (_, Some((pair, rules))) if self.store.require_pair(pair).is_ok() => {
                let games = browser::pair_json(&self.store, rules, pair);
                Ok((JSON, games.map_err(|error| Refusal(500, error.to_string()))?))
            }
            _ => Err(Refusal(404, format!("there is nothing at {}", quoted(path)))),
        }
    }
}

/// An HTTP status, and the reason for it.
struct Refusal(u16, String);

fn read_query(query: &str) -> Result<(Filter, Around), Refusal> {
    let (mut filter, mut around) = (Filter::default(), Around::Index(0));
    for (key, value) in form_urlencoded::parse(query.as_bytes()) {
        let mut read = || {
            match &*key {
                "engine" => filter.engine = Some(value.to_string()),
                "opponent" => filter.opponent = Some(value.to_string()),
                "result" => {
                    let halves = ["lost", "drawn", "won"].iter().position(|word| *word == value)?;
                    filter.result = Some(halves as f32 / 2.0);
                }
                "ending" => {
                    filter.ending =
                        Some(Termination::ALL.into_iter().find(|ending| ending.name() == value)?);
                }
                "pair" => filter.pair = Some(value.parse().ok()?),
                "index" => around = Around::Index(value.parse().ok()?),
                "game" => {
                    let (pair, game) = value.split_once('.')?;
                    around = Around::Game(pair.parse().ok()?, game.parse().ok()?);
                }
                _ => return None,
            }
            Some(())
        };
        read().ok_or_else(|| {
            Refusal(400, format!("{} cannot be {}", quoted(&key), quoted(&value)))
        })?;
    }
    Ok((filter, around))
}

fn check(request: &Request) -> Result<(), Refusal> {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    // Any port will do, as a tunnel may bring the page to another.
    let name = host.and_then(|host| host.value.as_str().split(':').next()).unwrap_or_default();
    if !OWN_NAMES.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return Err(Refusal(
            403,
            format!("this report answers only to {}", OWN_NAMES.join(" and ")),
        ));
    }
    match request.method() {
        Method::Get | Method::Head => Ok(()),
        _ => Err(Refusal(405, "this report can only be read".to_owned())),
    }
}

fn answer(request: Request, snapshot: &Snapshot) {
    let (status, kind, content) = match check(&request).and_then(|()| snapshot.get(request.url())) {
        Ok((kind, content)) => (200, kind, content),
        Err(Refusal(status, reason)) => (status, TEXT, reason),
    };
    let headers = [
        ("Content-Type", kind),
        ("Allow", "GET, HEAD"),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
    ];
    let headers =
        headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    let response = headers.fold(Response::from_data(content), Response::with_header);
    // A reader who has left needs no answer.
    let _ = request.respond(response.with_status_code(status));
}

pub(crate) struct Server<'a> {
    pub(crate) address: SocketAddr,
    http: tiny_http::Server,
    registry: &'a Registry,
    folder: PathBuf,
    latest: Mutex<Arc<Snapshot>>,
}

impl<'a> Server<'a> {
    /// Reads the run in a folder, to serve it to whoever connects to `listener`.
    pub(crate) fn open(
        registry: &'a Registry,
        folder: &Path,
        listener: TcpListener,
    ) -> Result<Self> {
        let latest = Mutex::new(Arc::new(Snapshot::of(Store::open(folder)?, registry)?));
        let failed = |source| Error::System { action: "serve the page", source };
        let address = listener.local_addr().map_err(failed)?;
        let http = tiny_http::Server::from_listener(listener, None);
        let http = http.map_err(|cause| failed(std::io::Error::other(cause)))?;
        Ok(Self { address, http, registry, folder: folder.to_owned(), latest })
    }

    fn latest(&self) -> Arc<Snapshot> {
        Arc::clone(&self.latest.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn catch_up(&self) -> Result<()> {
        let store = Store::open(&self.folder)?;
        if version(&store)? != self.latest().version {
            let snapshot = Arc::new(Snapshot::of(store, self.registry)?);
            *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = snapshot;
        }
        Ok(())
    }

    /// Answers requests and follows the run, for as long as it can listen. `warn` is told when the
    /// run can no longer be read, and the page stays as it last was.
    pub(crate) fn serve(&self, warn: impl Fn(&Error)) -> Error {
        std::thread::scope(|scope| {
            let answering = scope.spawn(|| {
                loop {
                    match self.http.recv() {
                        Ok(request) => answer(request, &self.latest()),
                        Err(source) => {
                            return Error::System { action: "accept a connection", source };
                        }
                    }
                }
            });
            let (mut rest, mut was_readable) = (LEAST_REST, true);
            while !answering.is_finished() {
                std::thread::sleep(rest);
                let started = Instant::now();
                let outcome = self.catch_up();
                outcome.as_ref().err().filter(|_| was_readable).inspect(|error| warn(error));
                was_readable = outcome.is_ok();
                rest = LEAST_REST.max(REST_PER_WORK * started.elapsed());
            }
            answering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

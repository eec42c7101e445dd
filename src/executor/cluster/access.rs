//! Reaching the server, without letting a secret into any message.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use async_nats::{ConnectErrorKind, ConnectOptions, ServerAddr};
use clap::Args;
use joust_core::text::quoted;
use percent_encoding::percent_decode_str;

use super::streams::Server;
use super::{HEARTBEAT, LEASE};
use crate::error::{Error, Result};
use crate::executor::{Note, Observer};
use crate::system::TOKEN_VARIABLE;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Many machines")]
pub(crate) struct Access {
    /// The NATS server, as `nats://HOST:PORT` or `tls://HOST:PORT`, or several with commas between. A token goes in JOUST_NATS_TOKEN, or before an @
    #[arg(long, value_name = "URL")]
    pub(crate) cluster: Option<String>,
    /// Copies of the queues that a NATS cluster keeps [default: 3 where it can, otherwise 1]
    #[arg(long, value_name = "N", requires = "cluster", value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: Option<u8>,
    /// A NATS credentials file
    #[arg(long, value_name = "FILE", requires = "cluster")]
    credentials: Option<PathBuf>,
    /// Require TLS, and trust this certificate authority
    #[arg(long, value_name = "FILE", requires = "cluster")]
    tls_ca: Option<PathBuf>,
    /// A client certificate
    #[arg(long, value_name = "FILE", requires = "cluster", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

/// An address without what stands before its `@`, and that.
fn split_secret(url: &str) -> (String, Option<&str>) {
    let Some((before, host)) = url.rsplit_once('@') else { return (url.to_owned(), None) };
    match split_scheme(before) {
        Some((scheme, secret)) => (format!("{scheme}://{host}"), Some(secret)),
        None => (host.to_owned(), Some(before)),
    }
}

fn split_scheme(url: &str) -> Option<(&str, &str)> {
    url.split_once("://").filter(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()))
}

/// The addresses of a list. A comma may also be part of a secret.
fn split_list(list: &str) -> Vec<&str> {
    let (mut addresses, mut start) = (Vec::new(), 0);
    for (comma, _) in list.match_indices(',') {
        let (before, after) = (&list[start..comma], list[comma + 1..].trim_start());
        let has_scheme = split_scheme(after).is_some();
        if has_scheme || !after.contains('@') || before.contains('@') && !before.contains("://") {
            addresses.push(before.trim());
            start = comma + 1;
        }
    }
    addresses.push(list[start..].trim());
    addresses
}

pub(crate) fn without_secrets(list: &str) -> String {
    split_list(list).into_iter().map(|url| split_secret(url).0).collect::<Vec<_>>().join(",")
}

/// The servers of a list, and the secret that they share.
fn parse_list(list: &str) -> Result<(Vec<ServerAddr>, Option<&str>)> {
    let (urls, secrets): (Vec<_>, Vec<_>) = split_list(list).into_iter().map(split_secret).unzip();
    let mut secrets = secrets.into_iter().flatten();
    let secret = secrets.next();
    if secrets.any(|other| Some(other) != secret) {
        return Err(Error::input(
            "the servers of --cluster must all have the same token or password",
        ));
    }
    if urls.iter().any(String::is_empty) {
        return Err(Error::input("an address in --cluster is empty"));
    }
    let parse = |url: &String| {
        url.parse().map_err(|cause| {
            Error::input(format!("{} is not a NATS address: {cause}", quoted(url)))
        })
    };
    Ok((urls.iter().map(parse).collect::<Result<_>>()?, secret))
}

impl Access {
    /// A connection, if a server was named. One that is not up yet is tried for as long as `wait`.
    /// Once made, the connection is made again whenever it breaks, to any server of the cluster.
    pub(crate) async fn connect(
        &self,
        wait: Duration,
        observer: &mut Observer<'_>,
    ) -> Result<Option<Server>> {
        let Some(list) = &self.cluster else { return Ok(None) };
        let ((addresses, secret), url) = (parse_list(list)?, without_secrets(list));
        let (started, mut has_said) = (Instant::now(), false);
        loop {
            let options = self.options(secret).await?.name("joust").ping_interval(LEASE);
            let options = options.reconnect_delay_callback(|attempts| {
                HEARTBEAT / 4 * (attempts as u32).saturating_sub(1).min(4)
            });
            let error = match options.connect(addresses.clone()).await {
                Ok(client) => return Ok(Some(Server::new(client, self.replicas.map(usize::from)))),
                Err(error) => error,
            };
            match error.kind() {
                ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => {
                    return Err(Error::input(format!(
                        "the server at {url} refused the token or credentials: {error}"
                    )));
                }
                ConnectErrorKind::Io | ConnectErrorKind::TimedOut | ConnectErrorKind::Dns
                    if started.elapsed() < wait => {}
                _ => return Err(Error::cluster(format!("reach the NATS server at {url}"), error)),
            }
            if !std::mem::replace(&mut has_said, true) {
                observer
                    .note(Note::WaitingForServer { url: url.clone(), cause: error.to_string() });
            }
            tokio::time::sleep(HEARTBEAT / 2).await;
        }
    }

    async fn options(&self, secret: Option<&str>) -> Result<ConnectOptions> {
        for file in
            [&self.credentials, &self.tls_ca, &self.tls_cert, &self.tls_key].into_iter().flatten()
        {
            std::fs::File::open(file).map_err(|cause| Error::reading(file, cause))?;
        }
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let token = secret.map(decoded).or(std::env::var(TOKEN_VARIABLE).ok());
        let mut options = ConnectOptions::new();
        if let Some((user, password)) = secret.and_then(|secret| secret.split_once(':')) {
            options = options.user_and_password(decoded(user), decoded(password));
        } else if let Some(token) = token {
            options = options.token(token);
        }
        if let Some(file) = &self.credentials {
            // The cause is left out, as it might quote the key.
            let refused =
                |_| Error::input(format!("{} is not a NATS credentials file", file.display()));
            options = options.credentials_file(file).await.map_err(refused)?;
        }
        if let Some(file) = &self.tls_ca {
            options = options.add_root_certificates(file.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = self.tls_cert.clone().zip(self.tls_key.clone()) {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_split_between_addresses_and_not_within_a_secret() {
        assert_eq!(
            without_secrets("nats://me:a,b@one, tls://me:a,b@two,three:1"),
            "nats://one,tls://two,three:1"
        );
        assert_eq!(without_secrets("t0ken@one,t0ken@two"), "one,two");
        assert_eq!(parse_list("nats://me:p@ss,word@host").unwrap().1, Some("me:p@ss,word"));
        assert!(
            parse_list("nats://a@one,nats://b@two").is_err() && parse_list("one,,two").is_err()
        );
    }

    #[test]
    fn secrets_are_cut_from_every_form_of_address() {
        assert_eq!(
            split_secret("tls://me:p@ss@host:1"),
            ("tls://host:1".to_owned(), Some("me:p@ss"))
        );
        assert_eq!(split_secret("t0ken://x@host"), ("host".to_owned(), Some("t0ken://x")));
        assert_eq!(split_secret("nats://host"), ("nats://host".to_owned(), None));
    }
}

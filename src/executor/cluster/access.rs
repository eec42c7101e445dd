//! Reaching the server, without letting a secret into any message.

use std::path::PathBuf;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};
use clap::Args;
use percent_encoding::percent_decode_str;

use super::{HEARTBEAT, LEASE};
use crate::error::{Error, Result};
use crate::system::TOKEN_VARIABLE;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Many machines")]
pub(crate) struct Access {
    /// The NATS server, as `nats://HOST:PORT` or `tls://HOST:PORT`. A token goes in JOUST_NATS_TOKEN, or before an @
    #[arg(long, value_name = "URL")]
    pub(crate) cluster: Option<String>,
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
    match before
        .split_once("://")
        .filter(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()))
    {
        Some((scheme, secret)) => (format!("{scheme}://{host}"), Some(secret)),
        None => (host.to_owned(), Some(before)),
    }
}

pub(crate) fn without_secrets(url: &str) -> String {
    split_secret(url).0
}

impl Access {
    /// A connection, if a server was named. Once made, it is made again whenever it breaks.
    pub(crate) async fn connect(&self) -> Result<Option<Client>> {
        let Some((url, secret)) = self.cluster.as_deref().map(split_secret) else {
            return Ok(None);
        };
        let address: ServerAddr = url
            .parse()
            .map_err(|cause| Error::input(format!("{url} is no NATS address: {cause}")))?;
        let options = self
            .options(secret)
            .await?
            .name("joust")
            .ping_interval(LEASE)
            .reconnect_delay_callback(|attempts| {
                HEARTBEAT / 4 * (attempts as u32).saturating_sub(1).min(4)
            });
        options.connect(address).await.map(Some).map_err(|error| match error.kind() {
            ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => {
                Error::input(format!(
                    "the server at {url} refused the token or credentials: {error}"
                ))
            }
            _ => Error::cluster(format!("reach the NATS server at {url}"), error),
        })
    }

    async fn options(&self, secret: Option<&str>) -> Result<ConnectOptions> {
        for file in
            [&self.credentials, &self.tls_ca, &self.tls_cert, &self.tls_key].into_iter().flatten()
        {
            std::fs::File::open(file).map_err(|cause| Error::reading(file, cause))?;
        }
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut options = match (
            secret.and_then(|secret| secret.split_once(':')),
            secret.map(decoded).or(std::env::var(TOKEN_VARIABLE).ok()),
        ) {
            (Some((user, password)), _) => {
                ConnectOptions::with_user_and_password(decoded(user), decoded(password))
            }
            (None, Some(token)) => ConnectOptions::with_token(token),
            (None, None) => ConnectOptions::new(),
        };
        if let Some(file) = &self.credentials {
            // The cause is left out, as it might quote the key.
            let refused =
                |_| Error::input(format!("{} is no NATS credentials file", file.display()));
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
    fn secrets_are_cut_from_every_form_of_address() {
        assert_eq!(
            split_secret("tls://me:p@ss@host:1"),
            ("tls://host:1".to_owned(), Some("me:p@ss"))
        );
        assert_eq!(split_secret("t0ken://x@host"), ("host".to_owned(), Some("t0ken://x")));
        assert_eq!(split_secret("nats://host"), ("nats://host".to_owned(), None));
    }
}

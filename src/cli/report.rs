//! `joust report`.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::failure::with_advice;
use super::progress::say;
use crate::error::{Error, Result};
use crate::site::{self, Server};
use crate::{Registry, runner};

/// Show the standings of a finished or running tournament, and write report.html
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust report logs/probcut\n  joust report logs/probcut --brief\n  joust report logs/probcut --pair 1234\n  joust report logs/probcut --serve\n  joust report logs\n  joust report logs --serve"
)]
pub(super) struct Report {
    /// The run's folder, or a folder of runs to list
    folder: PathBuf,
    #[command(flatten)]
    output: super::OutputFlag,
    /// Print only a few lines to paste into a commit message or a chat, and write nothing
    #[arg(long, conflicts_with_all = ["json", "pair", "out", "serve"])]
    brief: bool,
    /// Put this pair's games in the page, and open on them
    #[arg(long, value_name = "N")]
    pair: Vec<u64>,
    /// Write the page, and a tuner's curves and winner, into this folder [default: the run's]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Serve the pages with every game on 127.0.0.1, follow the runs and write nothing [default: a free port]
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "0", conflicts_with_all = ["json", "pair", "out"])]
    serve: Option<u16>,
}

impl Report {
    pub(super) fn execute(self, registry: &Arc<Registry>) -> Result<()> {
        if self.brief {
            return super::print(site::briefs(registry, &self.folder)?.join("\n"));
        }
        if let Some(port) = self.serve {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
                let advice = "give --serve without a number to use a free port";
                Error::input(format!("cannot serve on port {port}: {cause}; {advice}"))
            })?;
            let server = Server::open(Arc::clone(registry), &self.folder, listener, |error| {
                say(format_args!("warning: a page is no longer updated: {}", with_advice(error)));
            })?;
            super::print(format_args!("{}\n", server.address))?;
            match server.serve()? {}
        }
        let written = match site::save(registry, &self.folder, self.out.as_deref())? {
            Some(_) if !self.pair.is_empty() => {
                return Err(Error::input("--pair needs one run, and this is a folder of runs"));
            }
            Some((index, written)) => {
                self.output.print_as(&index, index.text())?;
                written.map(|page| vec![page])
            }
            None => {
                let report =
                    runner::report(registry, &self.folder, self.out.as_deref(), &self.pair)?;
                self.output.print(&report.summary)?;
                report.written
            }
        };
        match written {
            Err(error) if self.out.is_none() && is_read_only(&error) => {
                say(
                    "note: the run's folder is read-only; to write the page, name another folder with --out",
                );
            }
            written => written?.iter().for_each(|path| super::say_written(path)),
        }
        Ok(())
    }
}

fn is_read_only(error: &Error) -> bool {
    let Error::Write { source, .. } = error else { return false };
    let kind = source.downcast_ref::<io::Error>().map(io::Error::kind);
    matches!(kind, Some(io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem))
}

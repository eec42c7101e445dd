//! Syzygy tablebases of wins, draws and losses, probed by pyrrhic-rs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cozy_chess::{BitBoard, CastleRights, Color, Piece, Square};
use joust_core::{Invalid, Probe, Side, Tablebases};
use pyrrhic_rs::{EngineAdapter, TableBases, WdlProbeResult};

use crate::fen;
use crate::moves::en_passant_capture;
use crate::position::side;
use crate::variant::Variant;

const RESULT_MAGIC: [u8; 4] = [0x71, 0xe8, 0x23, 0x5d];

/// The prober holds one set of tables for the whole process.
static OPEN: Mutex<Weak<Syzygy>> = Mutex::new(Weak::new());

struct Syzygy {
    /// The folders, separated by colons.
    folders: String,
    tables: Vec<(String, u32)>,
    prober: TableBases<Attacks>,
}

pub(crate) fn open(folders: &[PathBuf]) -> Result<Arc<dyn Tablebases>, Invalid> {
    let mut tables = BTreeMap::new();
    let mut names = Vec::new();
    for folder in folders {
        let unreadable =
            |cause| Invalid::new(format!("cannot read the folder: {cause}")).in_file(folder);
        let whole = folder.canonicalize().map_err(unreadable)?;
        for entry in whole.read_dir().map_err(unreadable)? {
            tables.extend(checked_table(&entry.map_err(unreadable)?.path())?);
        }
        let name = whole.to_str().filter(|name| !name.contains(':')).map(str::to_owned);
        let unusable = || Invalid::new("the path must be UTF-8 with no colon").in_file(&whole);
        names.push(name.ok_or_else(unusable)?);
    }
    let folders = names.join(":");
    if tables.is_empty() {
        return Err(Invalid::new(format!("{folders} holds no Syzygy table, such as KRvK.rtbw")));
    }
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    match open.upgrade() {
        Some(same) if same.folders == folders => return Ok(same),
        Some(other) => {
            let reason = format!("this process already uses the tables in {}", other.folders);
            return Err(Invalid::new(reason));
        }
        None => {}
    }
    let prober = TableBases::new(&folders)
        .map_err(|error| Invalid::new(format!("cannot use the tables in {folders}: {error:?}")))?;
    let syzygy = Arc::new(Syzygy { folders, tables: tables.into_iter().collect(), prober });
    *open = Arc::downgrade(&syzygy);
    Ok(syzygy)
}

/// The name and pieces of a table of results. The prober would print or crash at a damaged file.
fn checked_table(path: &Path) -> Result<Option<(String, u32)>, Invalid> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_army = |army: &str| {
        army.strip_prefix('K').is_some_and(|rest| rest.chars().all(|piece| "QRBNP".contains(piece)))
    };
    let is_named = name.split_once('v').is_some_and(|(one, other)| is_army(one) && is_army(other));
    let holds_results = match path.extension().and_then(|extension| extension.to_str()) {
        Some("rtbw") if is_named => true,
        Some("rtbz") if is_named => false,
        _ => return Ok(None),
    };
    let is_whole = || -> io::Result<bool> {
        let (mut file, mut magic) = (File::open(path)?, [0; 4]);
        // A table is padded to 64 bytes, and then has a checksum.
        let length = file.metadata()?.len();
        let is_padded = length > 16 && length % 64 == 16;
        Ok(is_padded
            && file.read_exact(&mut magic).is_ok()
            && holds_results == (magic == RESULT_MAGIC))
    };
    match is_whole() {
        Ok(true) => Ok(holds_results.then(|| (name.to_string(), name.len() as u32 - 1))),
        Ok(false) => Err(Invalid::new("this table is cut short or damaged").in_file(path)),
        Err(cause) => Err(Invalid::new(format!("cannot read the file: {cause}")).in_file(path)),
    }
}

impl Tablebases for Syzygy {
    fn tables(&self) -> &[(String, u32)] {
        &self.tables
    }

    fn probe(&self, position: &str) -> Option<Probe> {
        let placement = position.split(' ').next()?;
        let pieces = placement.bytes().filter(u8::is_ascii_alphabetic).count() as u32;
        if pieces > self.prober.max_pieces() {
            return None;
        }
        let board = fen::read(position, Variant::Chess960).ok()?;
        if Color::ALL.iter().any(|&colour| *board.castle_rights(colour) != CastleRights::EMPTY) {
            return None;
        }
        let of = |piece| board.pieces(piece).0;
        let result = self.prober.probe_wdl(
            board.colors(Color::White).0,
            board.colors(Color::Black).0,
            of(Piece::King),
            of(Piece::Queen),
            of(Piece::Rook),
            of(Piece::Bishop),
            of(Piece::Knight),
            of(Piece::Pawn),
            en_passant_capture(&board).map_or(0, |square| square as u32),
            board.side_to_move() == Color::White,
        );
        Some(probe_of(result.ok()?, side(board.side_to_move()), pieces))
    }
}

fn probe_of(result: WdlProbeResult, mover: Side, pieces: u32) -> Probe {
    let (own, other) = (Some(mover), Some(mover.opponent()));
    match result {
        WdlProbeResult::Win => Probe::new(pieces, own, own),
        WdlProbeResult::CursedWin => Probe::new(pieces, None, own),
        WdlProbeResult::Draw => Probe::new(pieces, None, None),
        WdlProbeResult::BlessedLoss => Probe::new(pieces, None, other),
        WdlProbeResult::Loss => Probe::new(pieces, other, other),
    }
}

#[derive(Clone)]
struct Attacks;

fn square(index: u64) -> Square {
    Square::index(index as usize)
}

impl EngineAdapter for Attacks {
    fn pawn_attacks(colour: pyrrhic_rs::Color, from: u64) -> u64 {
        let colour = if colour == pyrrhic_rs::Color::White { Color::White } else { Color::Black };
        cozy_chess::get_pawn_attacks(square(from), colour).0
    }

    fn knight_attacks(from: u64) -> u64 {
        cozy_chess::get_knight_moves(square(from)).0
    }

    fn bishop_attacks(from: u64, occupied: u64) -> u64 {
        cozy_chess::get_bishop_moves(square(from), BitBoard(occupied)).0
    }

    fn rook_attacks(from: u64, occupied: u64) -> u64 {
        cozy_chess::get_rook_moves(square(from), BitBoard(occupied)).0
    }

    fn queen_attacks(from: u64, occupied: u64) -> u64 {
        Self::bishop_attacks(from, occupied) | Self::rook_attacks(from, occupied)
    }

    fn king_attacks(from: u64) -> u64 {
        cozy_chess::get_king_moves(square(from)).0
    }
}

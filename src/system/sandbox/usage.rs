//! What a confined program uses, as /proc and its scratch folder show.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::libc;
use nix::sys::statvfs::fstatvfs;
use nix::unistd::Pid;

use super::view::entries;

/// The unit of the times in /proc.
const TICK: Duration = Duration::from_millis(10);
/// An exact measurement can take half a second, and is relied on for so many times as long as it took.
const REUSE: u32 = 10;
const KCMP_VM: libc::c_int = 1;
/// What the names of shared memory without a file begin with.
const ANONYMOUS: [&str; 3] = ["/dev/zero", "/anon_hugepage", "[anon_shmem"];

pub(super) fn is_shown() -> bool {
    Path::new("/proc/thread-self/children").exists()
}

fn read(path: PathBuf) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

/// The folder of each thread of a process.
fn threads(process: Pid) -> impl Iterator<Item = PathBuf> {
    entries(Path::new(&format!("/proc/{process}/task")))
}

/// The processes below one, generation by generation and the eldest first.
pub(super) fn descendants(ancestor: Pid) -> Vec<Pid> {
    let mut found = vec![ancestor];
    let mut visited = 0;
    while let Some(&parent) = found.get(visited) {
        for thread in threads(parent) {
            let children = read(thread.join("children"));
            for child in children.split_whitespace().filter_map(|child| child.parse().ok()) {
                // An orphan can be met again under its new parent.
                if !found.contains(&Pid::from_raw(child)) {
                    found.push(Pid::from_raw(child));
                }
            }
        }
        visited += 1;
    }
    found.split_off(1)
}

/// How long a process has run its own code.
pub(super) fn user_time(process: Pid) -> Option<Duration> {
    let stat = read(format!("/proc/{process}/stat").into());
    let ticks: u32 = stat.rsplit_once(')')?.1.split_whitespace().nth(11)?.parse().ok()?;
    Some(TICK * ticks)
}

/// Measures a program's memory.
#[derive(Default)]
pub(super) struct Meter {
    /// The bytes that the quick figure last counted twice or more, and until when that is relied on.
    overcount: Option<(u64, Instant)>,
}

impl Meter {
    /// Whether these processes and their files hold more memory than this, with each page counted once.
    pub(super) fn holds_more_than(
        &mut self,
        most_bytes: u64,
        processes: &[Pid],
        scratch: &File,
    ) -> bool {
        // A first thread that has ended shows no memory, though the others go on.
        let live_thread = |&process: &Pid| {
            threads(process).find_map(|thread| {
                let status = read(thread.join("status"));
                status.contains("\nRssAnon:").then_some((thread, status))
            })
        };
        let live: Vec<(PathBuf, String)> = processes.iter().filter_map(live_thread).collect();
        let total = |keys: &[&str]| live.iter().map(|(_, status)| bytes(status, keys)).sum::<u64>();
        let threads: Vec<&Path> = live.iter().map(|(thread, _)| thread.as_path()).collect();
        let files =
            fstatvfs(scratch).map_or(0, |it| (it.blocks() - it.blocks_free()) * it.block_size());
        let others = files + total(&["VmPTE"]) + shared_bytes(&threads);
        // This figure is quick, but counts a page again for each process that has inherited it.
        let resident = total(&["RssAnon", "VmSwap"]);
        let began = Instant::now();
        let overcount =
            self.overcount.filter(|&(_, until)| began < until).map_or(0, |(bytes, _)| bytes);
        if others + resident.saturating_sub(overcount) <= most_bytes {
            return false;
        }
        let own = own_bytes(&threads);
        let until = Instant::now() + REUSE * began.elapsed();
        self.overcount = Some((resident.saturating_sub(own), until));
        others + own > most_bytes
    }
}

/// The sum of some lines such as `RssAnon: 12 kB`.
fn bytes(text: &str, keys: &[&str]) -> u64 {
    let kib = |line: &str| {
        let (_, value) = line.split_once(':').filter(|(key, _)| keys.contains(key))?;
        value.strip_suffix("kB")?.trim().parse::<u64>().ok()
    };
    1024 * text.lines().filter_map(kib).sum::<u64>()
}

/// The shared memory that has no file. It counts at its full size, since it keeps its pages even
/// when no process shows them as its own.
fn shared_bytes(threads: &[&Path]) -> u64 {
    let mut sizes = HashMap::<String, u64>::new();
    for thread in threads {
        for (inode, end) in read(thread.join("maps")).lines().filter_map(shared_mapping) {
            let size = sizes.entry(inode.to_owned()).or_default();
            *size = end.max(*size);
        }
    }
    sizes.into_values().fold(0, u64::saturating_add).min(u64::MAX / 2)
}

/// The object that a line of `maps` shares, and how far into it the mapping reaches.
fn shared_mapping(line: &str) -> Option<(&str, u64)> {
    let mut fields = line.split_whitespace();
    let [range, rights, offset, _device, inode, name] = std::array::from_fn(|_| fields.next());
    if !rights?.ends_with('s') || !ANONYMOUS.iter().any(|it| name.unwrap_or("").starts_with(it)) {
        return None;
    }
    let number = |hex| u64::from_str_radix(hex, 16).ok();
    let (start, end) = range?.split_once('-')?;
    Some((inode?, number(offset?)?.saturating_add(number(end)? - number(start)?)))
}

/// The private memory, with each inherited page divided among the processes that still share it.
fn own_bytes(threads: &[&Path]) -> u64 {
    let mut distinct: Vec<&Path> = Vec::new();
    for &thread in threads {
        if !distinct.iter().any(|other| have_one_address_space(thread, other)) {
            distinct.push(thread);
        }
    }
    let own = |thread: &&Path| bytes(&read(thread.join("smaps_rollup")), &["Pss_Anon", "SwapPss"]);
    distinct.iter().map(own).sum()
}

/// A child of `vfork` has its parent's memory until it starts another program, and shows all of it.
#[expect(unsafe_code, reason = "kcmp has no safe wrapper")]
fn have_one_address_space(thread: &Path, other: &Path) -> bool {
    let id = |thread: &Path| thread.file_name()?.to_str()?.parse::<libc::pid_t>().ok();
    let Some((one, other)) = id(thread).zip(id(other)) else { return false };
    // SAFETY: the call takes only numbers.
    unsafe { libc::syscall(libc::SYS_kcmp, one, other, KCMP_VM, 0, 0) == 0 }
}

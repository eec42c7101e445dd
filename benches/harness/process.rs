//! What a process cost, and what its children did.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::peak_mib_so_far;

/// The unit of times in /proc.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) own_cpu: f64,
    pub(crate) children_cpu: f64,
    pub(crate) peak_mib: f64,
}

pub(crate) fn measure(command: &mut Command) -> Cost {
    measure_into(command, Stdio::null())
}

pub(crate) fn measure_into(command: &mut Command, output: impl Into<Stdio>) -> Cost {
    watch(command, output.into(), 0)
}

/// For a command that must end with this status.
pub(crate) fn measure_until_exit(command: &mut Command, status: i32) -> Cost {
    watch(command, Stdio::null(), status)
}

fn watch(command: &mut Command, output: Stdio, status: i32) -> Cost {
    let (started, mut cost) = (Instant::now(), Cost::default());
    let mut peak_mib = None;
    let mut child = command.stdout(output).stderr(Stdio::null()).spawn().unwrap();
    loop {
        peak_mib = peak_mib_so_far(&child).or(peak_mib);
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        // Its times stay readable until it is reaped.
        if fields[0] == "Z" {
            let seconds = |at: usize| fields[at].parse::<f64>().unwrap() / TICKS_PER_SECOND;
            cost.own_cpu = seconds(11) + seconds(12);
            cost.children_cpu = seconds(13) + seconds(14);
            break;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(child.wait().unwrap().code(), Some(status), "{command:?}");
    let peak_mib = peak_mib.expect("its memory was read while it lived");
    Cost { seconds: started.elapsed().as_secs_f64(), peak_mib, ..cost }
}

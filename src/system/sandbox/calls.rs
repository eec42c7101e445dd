//! The system calls that a confined program may make.

use std::collections::BTreeMap;

use nix::libc::{self, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

macro_rules! calls {
    ($($name:ident)*) => { &[$(libc::$name as c_long),*] };
}

/// These reach only its own processes, and the files that Landlock lets it reach.
const HARMLESS: &[c_long] = calls! {
    SYS_read SYS_readv SYS_pread64 SYS_preadv SYS_preadv2 SYS_write SYS_writev SYS_pwrite64
    SYS_pwritev SYS_pwritev2 SYS_lseek SYS_openat SYS_close SYS_close_range SYS_dup SYS_dup3
    SYS_pipe2 SYS_fcntl SYS_flock SYS_fsync SYS_fdatasync SYS_ftruncate SYS_truncate SYS_fstat
    SYS_newfstatat SYS_statx SYS_statfs SYS_fstatfs SYS_faccessat SYS_faccessat2 SYS_readlinkat
    SYS_getdents64 SYS_getcwd SYS_chdir SYS_fchdir SYS_unlinkat SYS_renameat2 SYS_symlinkat
    SYS_linkat SYS_mknodat

    SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_msync SYS_mincore
    SYS_membarrier

    SYS_execve SYS_execveat SYS_exit SYS_exit_group SYS_wait4 SYS_waitid SYS_set_tid_address
    SYS_set_robust_list SYS_rseq SYS_futex SYS_prctl SYS_sched_yield SYS_sched_getaffinity
    SYS_sched_getparam SYS_sched_getscheduler SYS_sched_get_priority_min SYS_sched_get_priority_max
    SYS_getpriority SYS_getcpu SYS_getrusage SYS_times SYS_sysinfo SYS_uname SYS_getrandom
    SYS_getpid SYS_getppid SYS_gettid SYS_getpgid SYS_getsid SYS_getuid SYS_geteuid SYS_getresuid
    SYS_getgid SYS_getegid SYS_getresgid SYS_getgroups SYS_capget SYS_setuid SYS_setgid
    SYS_setresuid SYS_setresgid

    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigpending SYS_rt_sigsuspend
    SYS_rt_sigtimedwait SYS_sigaltstack SYS_signalfd4 SYS_restart_syscall

    SYS_clock_gettime SYS_clock_getres SYS_clock_nanosleep SYS_gettimeofday SYS_nanosleep
    SYS_getitimer SYS_setitimer SYS_timer_create SYS_timer_settime SYS_timer_gettime
    SYS_timer_delete SYS_timerfd_create SYS_timerfd_settime SYS_timerfd_gettime

    SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait SYS_epoll_pwait2
    SYS_eventfd2 SYS_sendto SYS_sendmsg SYS_recvfrom SYS_recvmsg SYS_shutdown SYS_getsockname
    SYS_getpeername SYS_getsockopt
};
/// Those that later architectures have only in their newer forms.
const HARMLESS_AND_OLD: &[c_long] = cfg_select! {
    target_arch = "x86_64" => calls! {
        SYS_open SYS_creat SYS_stat SYS_lstat SYS_access SYS_readlink SYS_getdents SYS_unlink
        SYS_rmdir SYS_rename SYS_renameat SYS_symlink SYS_link SYS_dup2 SYS_pipe SYS_poll SYS_select
        SYS_epoll_create SYS_epoll_wait SYS_alarm SYS_pause SYS_time SYS_getpgrp SYS_getrlimit
        SYS_arch_prctl SYS_fadvise64
    },
    _ => &[],
};
/// The supervisor answers these.
pub(super) const STARTS: &[c_long] = cfg_select! {
    target_arch = "x86_64" => calls! { SYS_clone SYS_fork SYS_vfork },
    _ => calls! { SYS_clone },
};
const SIGNALS: &[c_long] = calls! { SYS_kill SYS_tkill SYS_tgkill };
/// Landlock does not cover sockets other than TCP, nor a file's mode and owner. And by leaving its
/// process group, a child would escape the count and the end.
const REFUSED: &[c_long] = calls! {
    SYS_socket SYS_fchmod SYS_fchmodat SYS_fchown SYS_fchownat SYS_utimensat SYS_setsid SYS_setpgid
};
const REFUSED_AND_OLD: &[c_long] = cfg_select! {
    target_arch = "x86_64" => calls! { SYS_chmod SYS_chown SYS_lchown },
    _ => &[],
};
const F_SETOWN_EX: u64 = 15;
const OWNERS_RIGHTS: u64 = 0o700;

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// Of these filters, the kernel follows the strictest answer.
pub(super) struct Filters {
    /// Has calls wait for the supervisor.
    pub(super) supervised: BpfProgram,
    /// Answers `EPERM`.
    pub(super) refused: BpfProgram,
    /// Answers `ENOSYS` to whatever is not listed, so a call of a later kernel opens no hole.
    pub(super) known: BpfProgram,
}

impl Filters {
    pub(super) fn new() -> Result<Self, BackendError> {
        use SeccompCmpOp::{Eq, MaskedEq};
        let every = |lists: &[&[c_long]]| -> Rules {
            lists.concat().into_iter().map(|call| (call, Vec::new())).collect()
        };
        let argument = |index, operator: SeccompCmpOp, values: &[u64]| {
            let rule = |&value| {
                let condition =
                    SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator.clone(), value);
                SeccompRule::new(vec![condition?])
            };
            values.iter().map(rule).collect::<Result<Vec<_>, _>>()
        };
        let flag = |index, flag: i32| argument(index, MaskedEq(flag as u64), &[flag as u64]);

        let mut known =
            every(&[HARMLESS, HARMLESS_AND_OLD, STARTS, SIGNALS, REFUSED, REFUSED_AND_OLD]);
        let requests = [
            libc::TCGETS,
            libc::TCGETS2,
            libc::TIOCGWINSZ,
            libc::FIONREAD,
            libc::FIONBIO,
            libc::FIOCLEX,
            libc::FIONCLEX,
        ];
        // A pair of datagram sockets could send to any other.
        let connected = [libc::SOCK_STREAM as u64, libc::SOCK_SEQPACKET as u64];
        // Its folders must stay open to the supervisor.
        let open_mode = |index| argument(index, MaskedEq(OWNERS_RIGHTS), &[OWNERS_RIGHTS]);
        known.extend([
            (libc::SYS_ioctl, argument(1, Eq, &requests.map(|request| request as _))?),
            (libc::SYS_socketpair, argument(1, MaskedEq(0xf), &connected)?),
            (libc::SYS_prlimit64, argument(0, Eq, &[0])?),
            (libc::SYS_umask, argument(0, MaskedEq(OWNERS_RIGHTS), &[0])?),
            (libc::SYS_mkdirat, open_mode(2)?),
            #[cfg(target_arch = "x86_64")]
            (libc::SYS_mkdir, open_mode(1)?),
        ]);

        let mut refused = every(&[REFUSED, REFUSED_AND_OLD]);
        // The owner of a descriptor is sent signals, and a lease makes other readers wait.
        let commands = [libc::F_SETOWN as u64, F_SETOWN_EX, libc::F_SETLEASE as u64];
        refused.extend([
            (libc::SYS_fcntl, argument(1, Eq, &commands)?),
            (
                libc::SYS_clone,
                [flag(0, libc::CLONE_NEWUSER)?, flag(0, libc::CLONE_PARENT)?].concat(),
            ),
            (libc::SYS_prctl, argument(0, Eq, &[libc::PR_SET_DUMPABLE as u64])?),
        ]);

        // seccompiler has no action for a supervisor, so another stands in for it.
        let (allow, stand_in) = (SeccompAction::Allow, SeccompAction::Trace(0));
        let mut supervised = compile(every(&[STARTS, SIGNALS]), stand_in.clone(), allow.clone())?;
        for instruction in &mut supervised {
            if instruction.k == u32::from(stand_in.clone()) {
                instruction.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        let error = |number: i32| SeccompAction::Errno(number as u32);
        Ok(Self {
            supervised,
            refused: compile(refused, error(libc::EPERM), allow.clone())?,
            known: compile(known, allow, error(libc::ENOSYS))?,
        })
    }
}

fn compile(
    rules: Rules,
    listed: SeccompAction,
    otherwise: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, otherwise, listed, std::env::consts::ARCH.try_into()?)?.try_into()
}

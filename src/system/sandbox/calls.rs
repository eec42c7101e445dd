//! The system calls that a confined program may make.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;

use nix::libc::{self, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

macro_rules! calls {
    ($($name:ident)*) => { &[$(libc::$name as c_long),*] };
}

/// These reach only what is in its namespaces.
const HARMLESS: &[c_long] = calls! {
    SYS_read SYS_readv SYS_pread64 SYS_preadv SYS_preadv2 SYS_write SYS_writev SYS_pwrite64
    SYS_pwritev SYS_pwritev2 SYS_lseek SYS_openat SYS_close SYS_close_range SYS_dup SYS_dup3
    SYS_pipe2 SYS_fcntl SYS_flock SYS_fsync SYS_fdatasync SYS_ftruncate SYS_truncate SYS_fstat
    SYS_newfstatat SYS_statx SYS_statfs SYS_fstatfs SYS_faccessat SYS_faccessat2 SYS_readlinkat
    SYS_getdents64 SYS_getcwd SYS_chdir SYS_fchdir SYS_unlinkat SYS_renameat2 SYS_symlinkat
    SYS_linkat SYS_mknodat SYS_mkdirat SYS_umask SYS_fchmod SYS_fchmodat SYS_fchown SYS_fchownat
    SYS_utimensat SYS_fallocate SYS_fadvise64 SYS_sendfile SYS_copy_file_range SYS_splice SYS_getxattr
    SYS_lgetxattr SYS_fgetxattr SYS_listxattr SYS_llistxattr SYS_flistxattr SYS_setxattr
    SYS_lsetxattr SYS_fsetxattr

    SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_msync SYS_mincore
    SYS_membarrier SYS_mlock SYS_munlock

    SYS_execve SYS_execveat SYS_exit SYS_exit_group SYS_wait4 SYS_waitid SYS_set_tid_address
    SYS_set_robust_list SYS_rseq SYS_futex SYS_prctl SYS_sched_yield SYS_sched_getaffinity
    SYS_sched_getparam SYS_sched_getscheduler SYS_sched_get_priority_min SYS_sched_get_priority_max
    SYS_getpriority SYS_getcpu SYS_getrusage SYS_times SYS_sysinfo SYS_uname SYS_getrandom
    SYS_getpid SYS_getppid SYS_gettid SYS_getpgid SYS_getsid SYS_getuid SYS_geteuid SYS_getresuid
    SYS_getgid SYS_getegid SYS_getresgid SYS_getgroups SYS_capget SYS_setuid SYS_setgid
    SYS_setresuid SYS_setresgid SYS_clone SYS_setpriority SYS_sched_setscheduler SYS_sched_setparam

    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigpending SYS_rt_sigsuspend
    SYS_rt_sigtimedwait SYS_sigaltstack SYS_signalfd4 SYS_restart_syscall SYS_kill SYS_tkill
    SYS_tgkill SYS_rt_sigqueueinfo SYS_rt_tgsigqueueinfo

    SYS_clock_gettime SYS_clock_getres SYS_clock_nanosleep SYS_gettimeofday SYS_nanosleep
    SYS_getitimer SYS_setitimer SYS_timer_create SYS_timer_settime SYS_timer_gettime
    SYS_timer_delete SYS_timerfd_create SYS_timerfd_settime SYS_timerfd_gettime

    SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait SYS_epoll_pwait2
    SYS_eventfd2 SYS_sendto SYS_sendmsg SYS_recvfrom SYS_recvmsg SYS_shutdown SYS_getsockname
    SYS_getpeername SYS_getsockopt SYS_setsockopt SYS_socket SYS_socketpair SYS_bind SYS_listen
    SYS_accept SYS_accept4 SYS_connect
};
/// Those that later architectures have only in their newer forms.
const HARMLESS_AND_OLD: &[c_long] = cfg_select! {
    target_arch = "x86_64" => calls! {
        SYS_open SYS_creat SYS_stat SYS_lstat SYS_access SYS_readlink SYS_getdents SYS_unlink
        SYS_rmdir SYS_rename SYS_renameat SYS_symlink SYS_link SYS_dup2 SYS_pipe SYS_poll SYS_select
        SYS_epoll_create SYS_epoll_wait SYS_alarm SYS_pause SYS_time SYS_getpgrp SYS_getrlimit
        SYS_setrlimit SYS_arch_prctl SYS_fork SYS_vfork SYS_mkdir SYS_mknod SYS_chmod SYS_chown
        SYS_lchown
    },
    // These are `renameat`, `getrlimit` and `setrlimit`, which the libc crate does not name here.
    target_arch = "aarch64" => &[38, 163, 164],
    _ => &[],
};
/// By leaving its process group, a child would escape being stopped.
const REFUSED: &[c_long] = calls! { SYS_setsid SYS_setpgid };
/// It must keep to the cores of its game, and .NET does not start if it is told so.
const IGNORED: &[c_long] = calls! { SYS_sched_setaffinity };

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

pub(super) fn filters() -> io::Result<&'static [BpfProgram; 3]> {
    static FILTERS: OnceLock<Result<[BpfProgram; 3], BackendError>> = OnceLock::new();
    FILTERS.get_or_init(compile_all).as_ref().map_err(io::Error::other)
}

/// Binds this thread, and all that it starts, to the filters.
pub(super) fn install(filters: &[BpfProgram; 3]) -> io::Result<()> {
    let installed = filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter));
    installed.map_err(|_| io::Error::last_os_error())
}

/// Of several filters, the kernel follows the strictest answer.
fn compile_all() -> Result<[BpfProgram; 3], BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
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

    let mut known = every(&[HARMLESS, HARMLESS_AND_OLD, REFUSED, IGNORED]);
    let requests = [
        libc::TCGETS,
        libc::TCGETS2,
        libc::TIOCGWINSZ,
        libc::FIONREAD,
        libc::FIONBIO,
        libc::FIOCLEX,
        libc::FIONCLEX,
    ];
    known.extend([
        (libc::SYS_ioctl, argument(1, Eq, &requests.map(|request| request as _))?),
        (libc::SYS_prlimit64, argument(0, Eq, &[0])?),
    ]);

    let mut refused = every(&[REFUSED]);
    let new_user = libc::CLONE_NEWUSER as u64;
    refused.extend([
        (libc::SYS_socket, argument(0, Ne, &[libc::AF_UNIX as u64])?),
        (libc::SYS_socketpair, argument(0, Ne, &[libc::AF_UNIX as u64])?),
        // A lease makes other readers of a file wait.
        (libc::SYS_fcntl, argument(1, Eq, &[libc::F_SETLEASE as u64])?),
        // In a user namespace of its own, it would have powers again.
        (libc::SYS_clone, argument(0, MaskedEq(new_user), &[new_user])?),
        // It must stay open to the supervisor.
        (libc::SYS_prctl, argument(0, Eq, &[libc::PR_SET_DUMPABLE as u64])?),
    ]);

    let error = |number: i32| SeccompAction::Errno(number as u32);
    Ok([
        compile(refused, error(libc::EPERM), SeccompAction::Allow)?,
        compile(every(&[IGNORED]), error(0), SeccompAction::Allow)?,
        // A call of a later kernel opens no hole. This comes last, as it forbids further filters.
        compile(known, SeccompAction::Allow, error(libc::ENOSYS))?,
    ])
}

fn compile(
    rules: Rules,
    listed: SeccompAction,
    otherwise: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, otherwise, listed, std::env::consts::ARCH.try_into()?)?.try_into()
}

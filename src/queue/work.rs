//! Working through a queue: each open test's latest stage is played on a thread of its own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::stage::{Launch, Outcome};
use super::store::QueueStore;
use super::test::Standing;
use super::{Listing, Queue, State, Test};
use crate::Registry;
use crate::competition::Phase;
use crate::error::{Error, Result};
use crate::executor::cluster::Access;
use crate::executor::{Cores, Event, Note, Progress, Warning};
use crate::store::FolderLock;
use crate::system::cancel::Canceller;
use crate::system::log;
use crate::system::panic::catch_panic;

/// How often the store is asked whether a test has been added or stopped.
const TICK: Duration = Duration::from_millis(50);
/// How often the progress of the stages is stored.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// The time left is told from the pace over so many of those intervals.
const PACE_INTERVALS: usize = 600;
/// A test is not started while so many of its priority or a higher one are under way.
const MOST_TESTS: usize = 32;
/// Nor while so many are being built, since builds take no turns on the cores.
const MOST_BUILDS: usize = 3;
/// A build that takes longer no longer holds up the next.
const SLOW_BUILD: Duration = Duration::from_secs(30);

/// How a queue is to be worked through.
pub(crate) struct Work {
    pub(crate) registry: Arc<Registry>,
    /// Whether to wait for more tests once none is left.
    pub(crate) watch: bool,
    /// In place of that of each test's file.
    pub(crate) concurrency: Option<usize>,
    /// The server whose workers play the tests, unless this machine does.
    pub(crate) cluster: Access,
    /// Further files of which other machines may add tests.
    pub(crate) offered: Vec<PathBuf>,
    pub(crate) canceller: Canceller,
    /// What the reports show as the command that played them.
    pub(crate) command: String,
}

/// What a queue has to tell of a test's latest stage.
pub(crate) enum News<'a> {
    Started,
    Progress(&'a Progress),
    Note(&'a Note),
    Warning(&'a Warning),
    Stopped,
    /// The stage is over, with this verdict or cause.
    Ended(State, &'a str),
}

/// What the thread of a stage tells.
enum Message {
    Progress(Progress),
    Note(Note),
    Warning(Warning),
    Ended(Result<Outcome>),
}

/// A stage that has a thread.
struct Active {
    test: Test,
    /// The number by which the cores know it.
    share: u64,
    canceller: Canceller,
    started: Instant,
    /// `None` while it is being built.
    progress: Option<Progress>,
    /// Its games at each of the last saves.
    pace: VecDeque<(Instant, u64)>,
}

struct Working<'a> {
    queue: &'a Queue,
    work: Work,
    store: QueueStore,
    cores: Cores,
    /// By the ids of their tests.
    active: BTreeMap<u64, Active>,
    /// The tests that have been started.
    seen: BTreeSet<u64>,
    sender: Sender<(u64, Message)>,
    messages: Receiver<(u64, Message)>,
    tell: &'a mut dyn FnMut(&Test, News),
}

impl Queue {
    /// Plays until no test is left, and gives those that it has worked on. A test's failure ends
    /// only that test.
    pub(crate) fn run(&self, work: Work, tell: &mut dyn FnMut(&Test, News)) -> Result<Listing> {
        let store = if work.watch {
            QueueStore::create(&self.folder)
        } else {
            QueueStore::open(&self.folder)
        }?;
        let mut lock = FolderLock::acquire(&self.folder)?;
        self.answer_teammates(Arc::clone(&work.registry), &work.cluster, &work.offered)?;
        let (sender, messages) = mpsc::channel();
        let mut working = Working {
            queue: self,
            work,
            store,
            cores: Cores::default(),
            active: BTreeMap::new(),
            seen: BTreeSet::new(),
            sender,
            messages,
            tell,
        };
        let outcome = working.work_through(&mut lock);
        outcome.and(working.wind_up())?;
        let mut tests = working.store.tests()?;
        tests.retain(|test| working.seen.contains(&test.id));
        Ok(Listing::of(&self.folder, tests, false))
    }
}

impl Working<'_> {
    fn work_through(&mut self, lock: &mut FolderLock) -> Result<()> {
        let mut next_save = Instant::now();
        let mut known_version = None;
        loop {
            if self.work.canceller.is_cancelled() {
                return Err(Error::Interrupted);
            }
            let is_save_due = Instant::now() >= next_save;
            let version = Some(self.store.version()?);
            if is_save_due || version != known_version {
                known_version = version;
                lock.keep()?;
                let open = self.store.open_tests()?;
                if open.is_empty() && !self.work.watch {
                    return Ok(());
                }
                self.follow(open)?;
            }
            if is_save_due {
                self.save_progress()?;
                next_save = Instant::now() + SAVE_INTERVAL;
            }
            if self.listen()? {
                known_version = None;
            }
        }
    }

    /// Stops the stages whose tests are no longer open, and starts others while there is room.
    fn follow(&mut self, mut open: Vec<Test>) -> Result<()> {
        for (id, stage) in &self.active {
            if !stage.canceller.is_cancelled() && open.iter().all(|test| test.id != *id) {
                stage.canceller.cancel();
                (self.tell)(&stage.test, News::Stopped);
            }
        }
        open.retain(|test| !self.active.contains_key(&test.id));
        open.sort_by_key(|test| Reverse(test.priority));
        for test in open {
            let rivals = || {
                let wanted = self.active.values().filter(|it| !it.canceller.is_cancelled());
                wanted.filter(|stage| stage.test.priority >= test.priority)
            };
            let builds =
                rivals().filter(|it| it.progress.is_none() && it.started.elapsed() < SLOW_BUILD);
            if rivals().count() >= MOST_TESTS || builds.count() >= MOST_BUILDS {
                break;
            }
            self.start(test)?;
        }
        Ok(())
    }

    fn start(&mut self, test: Test) -> Result<()> {
        let id = test.id;
        let canceller = Canceller::default();
        let launch = Launch {
            registry: Arc::clone(&self.work.registry),
            folder: self.queue.folder.clone(),
            test: test.clone(),
            file: self.store.file(id)?,
            share: self.cores.share(test.priority),
            concurrency: self.work.concurrency,
            cluster: self.work.cluster.clone(),
            canceller: canceller.clone(),
            command: self.work.command.clone(),
        };
        let share = launch.share.id();
        let sender = self.sender.clone();
        let play = move || {
            let send = |message| drop(sender.send((id, message)));
            let observer = |event: Event| match event {
                Event::Progress(progress) => send(Message::Progress(progress.clone())),
                Event::Note(note) => send(Message::Note(note.clone())),
                Event::Warning(warning) => send(Message::Warning(warning.clone())),
                _ => {}
            };
            let ending = catch_panic(|| launch.play(observer));
            let panicked = |panic| Err(Error::Stopped { reason: format!("joust {panic}") });
            send(Message::Ended(ending.unwrap_or_else(panicked)));
        };
        (self.tell)(&test, News::Started);
        let thread = std::thread::Builder::new().name(format!("test-{id}")).stack_size(STACK_BYTES);
        let spawned = thread.spawn(log::inherit(play));
        spawned.map_err(|source| Error::System { action: "start a thread", source })?;
        let started = Instant::now();
        let pace = VecDeque::new();
        self.active.insert(id, Active { test, share, canceller, started, progress: None, pace });
        self.seen.insert(id);
        Ok(())
    }

    /// Takes the messages of one tick. It returns early, with `true`, if another test may now start.
    fn listen(&mut self) -> Result<bool> {
        let end = Instant::now() + TICK;
        while let Some(wait) = end.checked_duration_since(Instant::now())
            && let Ok((id, message)) = self.messages.recv_timeout(wait)
        {
            let Some(stage) = self.active.get_mut(&id) else { continue };
            match message {
                Message::Note(note) => (self.tell)(&stage.test, News::Note(&note)),
                Message::Warning(warning) => (self.tell)(&stage.test, News::Warning(&warning)),
                Message::Progress(progress) => {
                    (self.tell)(&stage.test, News::Progress(&progress));
                    if stage.progress.replace(progress).is_none() {
                        return Ok(true);
                    }
                }
                Message::Ended(ending) => return self.end(id, ending).map(|()| true),
            }
        }
        Ok(false)
    }

    fn save_progress(&mut self) -> Result<()> {
        self.store.update_open(|test| match self.active.get_mut(&test.id) {
            Some(stage) => {
                let is_outranked = self.cores.is_outranked(stage.share);
                test.state = if is_outranked { State::Waiting } else { State::Running };
                test.standing = stage.standing().unwrap_or(test.standing.clone());
            }
            None => test.state = State::Waiting,
        })
    }

    /// Stores how a stage has ended. A kill before this loses nothing: the stage is launched again,
    /// finds its run complete, and ends in the same way.
    fn end(&mut self, id: u64, ending: Result<Outcome>) -> Result<()> {
        let Some(mut stage) = self.active.remove(&id) else { return Ok(()) };
        // Ctrl-C also reaches git, whose failure is then no fault of the test.
        let is_cancelled = stage.canceller.is_cancelled() || self.work.canceller.is_cancelled();
        let ending = ending.map_err(|error| if is_cancelled { Error::Interrupted } else { error });
        self.store.update(id, |test| {
            test.standing = stage.standing().unwrap_or(test.standing.clone());
            if test.state == State::Running {
                test.state = State::Waiting;
            }
            match &ending {
                Ok(outcome) => test.conclude(outcome),
                Err(Error::Interrupted) => {}
                Err(error) => {
                    test.state = State::Error;
                    test.error = Some(error.to_string());
                }
            }
            Ok(())
        })?;
        match ending {
            Ok(Outcome { state: State::Waiting, .. }) => {}
            Ok(Outcome { state, objection, verdict, .. }) => {
                let lines = Vec::from_iter([verdict].into_iter().chain(objection));
                (self.tell)(&stage.test, News::Ended(state, &lines.join("\n")));
            }
            Err(Error::Interrupted) => {}
            Err(error) => (self.tell)(&stage.test, News::Ended(State::Error, &error.to_string())),
        }
        Ok(())
    }

    /// Stops every stage, and waits for those that play. A build ends with the process.
    fn wind_up(&mut self) -> Result<()> {
        self.active.values().for_each(|stage| stage.canceller.cancel());
        let mut outcome = Ok(());
        while self.active.values().any(|stage| stage.progress.is_some()) {
            outcome = outcome.and(self.listen().map(drop));
        }
        outcome
    }
}

/// As much as the main thread has, on which a single run is prepared.
const STACK_BYTES: usize = 8 << 20;

impl Test {
    /// Ends the latest stage. A test that was stopped at the last moment stays so at its next stage.
    fn conclude(&mut self, outcome: &Outcome) {
        if outcome.state == State::Waiting {
            self.standing = outcome.standing.clone();
        } else if outcome.state == State::Passed && self.stage + 1 < self.stages.len() {
            self.stage += 1;
            self.used_openings += outcome.pairs;
            self.standing = Standing::default();
        } else {
            self.state = outcome.state;
            self.error.clone_from(&outcome.objection);
            self.standing = outcome.standing.clone();
        }
    }
}

impl Active {
    /// Where it stands now, once it plays. Each call is a sample of its pace.
    fn standing(&mut self) -> Option<Standing> {
        let &Progress { games, expected_games, ref status, .. } = self.progress.as_ref()?;
        if self.pace.len() == PACE_INTERVALS {
            self.pace.pop_front();
        }
        self.pace.push_back((Instant::now(), games));
        let (since, games_then) = self.pace[0];
        let per_game = since.elapsed().as_secs_f64() / games.saturating_sub(games_then) as f64;
        let left = per_game * expected_games.saturating_sub(games) as f64;
        let lead = status.score.as_ref().filter(|it| !it.is_by_margin).map(|score| &score.lead);
        Some(Standing {
            games,
            llr: if let Some(Phase::Testing { llr, .. }) = status.phase { Some(llr) } else { None },
            elo: lead.and_then(|lead| lead.value),
            elo_low: lead.and_then(|lead| lead.low),
            elo_high: lead.and_then(|lead| lead.high),
            seconds_left: left.is_finite().then_some(left as u64),
        })
    }
}

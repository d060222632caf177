//! The sandbox: bubblewrap around every process of a run.
//!
//! A run sees the system's programs and the user's toolchains, and writes only to its working tree
//! and to a home folder and a `/tmp` of its own. It has its own processes.

mod bubblewrap;
mod denied;
pub(crate) mod environment;
mod home;
mod keys;
mod layout;
mod loader;
mod obstacle;
mod plan;
pub(crate) mod processes;
mod programs;
mod settings;
mod shown;
mod system;
mod view;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kedalio_api::SandboxSettings;
use kedalio_core::{Call, Context, HiddenPaths, find_links};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use tokio::process::Command;

use self::bubblewrap::Bubblewrap;
pub(crate) use self::environment::locate;
pub(crate) use self::layout::written_folders;
use self::layout::{Layout, Mount};
use self::loader::Loaders;
pub(crate) use self::obstacle::Obstacle;
use self::processes::{ProcessId, ProcessTable};
pub(crate) use self::view::View;
use crate::error::{At, HostError, Result};
use crate::platform::check_linux;
use crate::reaper;

/// More paths to show, for a toolchain that the sandbox does not know.
const SHOWN_VARIABLE: &str = "KEDALIO_SANDBOX_SHOW";
const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
/// A link in the sandbox's own folder, to the tree from which its set-up was copied.
const SET_UP_AT: &str = "set-up-at";
const SHELL: &str = "/bin/bash";
/// The sandbox's first process, which reaps the orphans. Bubblewrap's own would let any command
/// take the engine's input and output from it. The limit stops a fork bomb between two counts.
const FIRST_PROCESS: &str = r#"ulimit -u "$1" 2>/dev/null; "${@:2}"; exit"#;

/// Creates the sandboxes of one host.
#[derive(Clone, Debug)]
pub(crate) struct SandboxFactory {
    bubblewrap: Result<Bubblewrap, String>,
    /// Paths that no run may see or create, such as the host's folder and the server's data.
    sealed: Vec<PathBuf>,
}

/// What one run's sandbox is made from.
#[derive(Debug)]
pub(crate) struct SandboxSpec {
    pub(crate) is_enabled: bool,
    /// For the sandbox's own files. It lies beside the working tree, and no agent sees it.
    pub(crate) folder: PathBuf,
    pub(crate) context: Context,
    pub(crate) hidden_paths: HiddenPaths,
    /// The folders of the objects that the tree borrows.
    pub(crate) object_folders: Vec<PathBuf>,
    pub(crate) settings: SandboxSettings,
    pub(crate) additions: Additions,
}

/// What the rest of the host adds to a sandbox.
#[derive(Clone, Debug, Default)]
pub(crate) struct Additions {
    /// The namespaces that its processes join before bubblewrap starts, in order.
    pub(crate) namespaces: Vec<PathBuf>,
    /// Read-only files: the path in the sandbox, and the host's file that appears there.
    pub(crate) files: Vec<(PathBuf, PathBuf)>,
    /// Variables to set, or with no value to leave out. A value may be a secret.
    pub(crate) variables: Vec<(String, Option<SecretString>)>,
}

/// Where one run's processes start.
#[derive(Debug)]
pub(crate) struct Sandbox {
    worktree: PathBuf,
    /// None if the owner has turned the sandbox off.
    isolation: Option<(Bubblewrap, Layout)>,
    additions: Additions,
    folder: PathBuf,
    /// What the kernel lets a run of an ordinary user have, in processes and threads.
    processes_max: OnceLock<u64>,
    /// Another run's tree, whose path leads to this run's own here.
    set_up_at: OnceLock<PathBuf>,
    state: Mutex<State>,
}

/// What is known of the program that runs in a sandbox.
#[derive(Debug, Default)]
struct State {
    conceals_next: bool,
    loaders: Loaders,
    table: Option<Arc<ProcessTable>>,
    /// The processes that were there before the agent's first call, once it has made one.
    engine: Option<Vec<ProcessId>>,
}

/// A path that one process needs besides its own program.
#[derive(Debug)]
pub(crate) enum ExtraPath {
    /// Another program, which it starts by this path.
    Program(PathBuf),
    /// A writable folder, created if needed, that no other process of the run sees.
    Private(PathBuf),
    /// A folder of the host's that it may read.
    ReadOnly(PathBuf),
}

impl SandboxFactory {
    pub(crate) async fn new(sealed: Vec<PathBuf>) -> Self {
        Self { bubblewrap: Bubblewrap::find().await, sealed }
    }

    /// Why no agent can start in a sandbox here, and how to fix that.
    pub(crate) fn problem(&self) -> Option<String> {
        self.bubblewrap.clone().err()
    }

    pub(crate) async fn open(&self, spec: SandboxSpec) -> Result<Sandbox> {
        let sandbox = Sandbox {
            worktree: PathBuf::from(&spec.context.worktree),
            isolation: None,
            additions: spec.additions.clone(),
            folder: spec.folder.clone(),
            processes_max: OnceLock::new(),
            set_up_at: spec.folder.join(SET_UP_AT).read_link().map(Into::into).unwrap_or_default(),
            state: Mutex::default(),
        };
        if !spec.is_enabled {
            return Ok(sandbox);
        }
        let bubblewrap = self.bubblewrap.clone().map_err(HostError::Run)?;
        let sealed = self.sealed.clone();
        let layout = tokio::task::spawn_blocking(move || plan::lay_out(&spec, &sealed)).await;
        let mut layout = layout.map_err(|error| HostError::Run(error.to_string()))??;
        // Overlays need bubblewrap 0.11, and file systems that support them.
        if layout.has_overlays() && bubblewrap.check(&layout).await.is_err() {
            layout.remove_overlays();
        }
        Ok(Sandbox { isolation: Some((bubblewrap, layout)), ..sandbox })
    }

    /// Bubblewrap's program, or else why this machine has no sandbox.
    pub(crate) fn bubblewrap(&self) -> Result<&Path> {
        self.bubblewrap.as_ref().map(Bubblewrap::path).map_err(|why| HostError::Run(why.clone()))
    }

    /// The start of a command line for a program that may only read these paths, or else why this
    /// machine has no sandbox.
    pub(crate) fn read_only_prefix(
        &self,
        programs: &[PathBuf],
        files: &[PathBuf],
    ) -> Result<Vec<OsString>> {
        let bubblewrap = self.bubblewrap.clone().map_err(HostError::Run)?;
        let mut layout = Layout::new(Mount::Empty);
        system::show_programs(&mut layout);
        programs.iter().for_each(|path| layout.show(path));
        self.sealed.iter().for_each(|path| layout.hide(path));
        files.iter().for_each(|path| layout.show(path));
        let mut arguments = bubblewrap.arguments(&layout, Path::new("/"));
        arguments.extend(["--unshare-net".into(), "--".into()]);
        Ok(arguments)
    }
}

impl Sandbox {
    /// A command that runs `program` in the working tree, with only the inherited variables, under
    /// a [reaper]. A run has one such command at a time.
    pub(crate) fn command(&self, program: &Path, extras: &[ExtraPath]) -> Result<Command> {
        // With the sandbox off, the reaper still needs Linux.
        check_linux().map_err(|problem| HostError::Run(problem.into()))?;
        let program = locate(program)?;
        let run = self.worktree.parent().unwrap_or(&self.worktree);
        let mut command =
            reaper::command(run, self.isolation.is_some(), &self.additions.namespaces);
        command.current_dir(&self.worktree).env_clear().envs(environment::inherited());
        for (name, value) in &self.additions.variables {
            match value {
                Some(value) => command.env(name, value.expose_secret()),
                None => command.env_remove(name),
            };
        }
        if let Some((bubblewrap, layout)) = &self.isolation {
            let mut layout = layout.clone();
            if let Some(other) = self.set_up_at.get() {
                layout.put(other, Mount::Link(self.worktree.clone()));
            }
            show_with_its_packages(&mut layout, &program);
            let mut programs = vec![Path::new(SHELL), &program];
            for extra in extras {
                match extra {
                    ExtraPath::Program(other) => {
                        show_with_its_packages(&mut layout, other);
                        programs.push(other);
                    }
                    ExtraPath::ReadOnly(folder) => layout.show(folder),
                    ExtraPath::Private(folder) => {
                        layout.put(folder, Mount::Writable(folder.clone()))
                    }
                }
            }
            let mut state = self.state.lock();
            if std::mem::take(&mut *state).conceals_next {
                state.loaders = Loaders::conceal(&mut layout, &programs, &self.folder)?;
            }
            layout.prepare()?;
            command.args(bubblewrap.arguments(&layout, &self.worktree));
            command.args(["--as-pid-1", "--", SHELL, "--norc", "-p", "-c", FIRST_PROCESS]);
            let processes_max = self.processes_max.get().map_or("soft".into(), u64::to_string);
            command.arg(&self.folder).arg(processes_max);
            command.env("TMPDIR", TEMPORARY[0]);
        }
        command.arg(program);
        Ok(command)
    }

    /// What it shows of the machine, unless it is off.
    pub(crate) fn view(&self) -> Option<View> {
        Some(View::of(&self.isolation.as_ref()?.1, self.folder.parent()?))
    }

    /// From now on, the path of the `other` tree leads to this run's own. Compiled files that were
    /// copied from there may name it.
    pub(crate) fn link_to_tree(&self, other: &Path) -> Result<()> {
        let link = self.folder.join(SET_UP_AT);
        if other != self.worktree && self.set_up_at.set(other.to_owned()).is_ok() {
            std::os::unix::fs::symlink(other, &link).at(&link)?;
        }
        Ok(())
    }

    /// Keeps the memory of the next [`Self::command`] from all that it starts. Until
    /// [`Self::note_call`] the same holds for every program there, and none can link or sandbox.
    pub(crate) fn conceal_next_program(&self) {
        self.state.lock().conceals_next = true;
    }

    /// Notes that the engine has started, since it asks about a call. What starts later is a command.
    pub(crate) fn note_call(&self) -> Result<()> {
        if self.state.lock().engine.is_some() {
            return Ok(());
        }
        let processes = self.processes().map(|table| table.list()).unwrap_or_default();
        let mut state = self.state.lock();
        state.engine.get_or_insert(processes.iter().map(|process| process.id).collect());
        std::mem::take(&mut state.loaders).reveal()
    }

    /// The processes of the program that runs now, unless the sandbox is off.
    pub(crate) fn processes(&self) -> Option<Arc<ProcessTable>> {
        self.isolation.as_ref()?;
        let mut state = self.state.lock();
        if state.table.is_none() {
            state.table = ProcessTable::find(&self.folder).map(Arc::new);
        }
        state.table.clone()
    }

    /// Whether a process was started for one of the agent's calls, and so is not the engine's.
    pub(crate) fn is_command(&self, process: ProcessId) -> bool {
        self.state.lock().engine.as_ref().is_some_and(|engine| !engine.contains(&process))
    }

    /// Has the kernel refuse more processes to later commands. It refuses none to root.
    pub(crate) fn limit_processes(&self, processes_max: u64) {
        self.processes_max.get_or_init(|| processes_max);
    }

    /// The host's folder below which the run writes, unless the sandbox is off.
    pub(crate) fn written_folder(&self) -> Option<&Path> {
        self.isolation.as_ref().and(self.worktree.parent())
    }

    /// What keeps a file tool's call from working here, whatever the rules say.
    pub(crate) fn obstacle(&self, call: &Call, context: &Context) -> Option<Obstacle> {
        Obstacle::find(&self.isolation.as_ref()?.1, call, context)
    }

    /// The folders in which tools keep what they fetch, if those are the run's own.
    pub(crate) fn caches(&self) -> Vec<PathBuf> {
        self.isolation.as_ref().map(|_| home::caches()).unwrap_or_default()
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.isolation.is_some()
    }

    /// Where these paths lead for the run's processes, whose home and `/tmp` are not the host's.
    pub(crate) fn resolve_links(&self, paths: Vec<String>) -> BTreeMap<String, String> {
        match &self.isolation {
            Some((_, layout)) => find_links(paths, |link| match self.set_up_at.get() {
                Some(other) if link == other => Some(self.worktree.clone()),
                _ => layout.read_link(link),
            }),
            None => kedalio_disk::resolve_links(paths),
        }
    }
}

/// A program from npm loads the packages beside its own. They are read-only, so that a run cannot
/// change the engine that resumes it.
fn show_with_its_packages(layout: &mut Layout, program: &Path) {
    let real = program.canonicalize().unwrap_or_default();
    let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    packages.into_iter().chain([program]).for_each(|path| layout.pin(path));
}

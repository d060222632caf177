//! The sandbox: bubblewrap around every process of a run.
//!
//! A run sees the machine read-only, less what is hidden, and writes only to its working tree and
//! to a home folder and a `/tmp` of its own. It has its own processes, and the machine's network.

mod bubblewrap;
mod denied;
pub(crate) mod environment;
mod home;
mod keys;
mod layout;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use kedalio_api::SandboxSettings;
use kedalio_core::{Context, HiddenPaths, find_links, follow_links};
use secrecy::{ExposeSecret, SecretString};
use tokio::process::Command;

use self::bubblewrap::Bubblewrap;
pub(crate) use self::bubblewrap::check_linux;
pub(crate) use self::environment::locate;
use self::layout::{Layout, Mount};
use crate::error::{HostError, Result};
use crate::untrusted::UntrustedFolder;
use crate::{fs_util, reaper};

/// More paths to show, for a toolchain that the sandbox does not know.
const SHOWN_VARIABLE: &str = "KEDALIO_SANDBOX_SHOW";
const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
/// Without these no program starts, so they are shown whatever a rule says.
const PROGRAMS: &str = "
    /usr /bin /sbin /lib /lib32 /lib64 /etc/ld.so.cache /etc/alternatives
    /nix/store /gnu/store /run/current-system /home/linuxbrew/.linuxbrew";
/// Without these no model is reached.
const NETWORK: &str = "/etc/resolv.conf /etc/nsswitch.conf /etc/ssl/certs /etc/pki/tls/certs";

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
}

/// A path that one process needs besides its own program.
#[derive(Debug)]
pub(crate) enum ExtraPath {
    /// Another program, which it starts by this path.
    Program(PathBuf),
    /// A writable folder, created if needed, that no other process of the run sees.
    Private(PathBuf),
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
        let worktree = PathBuf::from(&spec.context.worktree);
        let additions = spec.additions.clone();
        if !spec.is_enabled {
            return Ok(Sandbox { worktree, isolation: None, additions });
        }
        let bubblewrap = self.bubblewrap.clone().map_err(HostError::Run)?;
        let sealed = self.sealed.clone();
        let layout = tokio::task::spawn_blocking(move || lay_out(&spec, &sealed)).await;
        let mut layout = layout.map_err(|error| HostError::Run(error.to_string()))??;
        // Overlays need bubblewrap 0.11, and file systems that support them.
        if layout.has_overlays() && bubblewrap.check(&layout).await.is_err() {
            layout.remove_overlays();
        }
        Ok(Sandbox { worktree, isolation: Some((bubblewrap, layout)), additions })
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
        PROGRAMS.split_whitespace().for_each(|path| layout.show(Path::new(path)));
        programs.iter().for_each(|path| layout.show(path));
        self.sealed.iter().for_each(|path| layout.hide(path));
        files.iter().for_each(|path| layout.show(path));
        let mut arguments = bubblewrap.arguments(&layout, Path::new("/"));
        arguments.extend(["--unshare-net".into(), "--".into()]);
        Ok(arguments)
    }
}

/// Each step overrides those before it.
fn lay_out(spec: &SandboxSpec, sealed: &[PathBuf]) -> Result<Layout> {
    let SandboxSpec { folder, context, hidden_paths, object_folders, .. } = spec;
    let is_new = !folder.exists();
    let mut layout = Layout::new(Mount::ReadOnly);
    // Services and sessions keep their sockets and secrets here.
    layout.hide(Path::new("/run"));
    for path in TEMPORARY {
        let path = layout.resolve(Path::new(path));
        layout.put(&path, Mount::own(folder, &path));
    }
    home::lay_out(&mut layout, folder);
    keys::paths(home::user_home().as_deref()).iter().for_each(|path| layout.hide(path));
    home::show_programs(&mut layout);
    environment::paths_in(SHOWN_VARIABLE).iter().for_each(|path| layout.show(path));
    // Hidden first, so that other runs' trees are not searched.
    sealed.iter().for_each(|path| layout.hide(path));
    denied::hide(&mut layout, hidden_paths, context)?;

    let needed = [PROGRAMS, NETWORK].into_iter().flat_map(str::split_whitespace);
    needed.for_each(|path| layout.show(Path::new(path)));
    sealed.iter().for_each(|path| layout.seal(path));
    object_folders.iter().for_each(|path| layout.show(path));
    layout.put(Path::new(&context.worktree), Mount::Writable(context.worktree.clone().into()));
    for (path, source) in &spec.additions.files {
        let path = layout.resolve(path);
        layout.put(&path, Mount::File(source.clone()));
    }
    layout.prepare()?;

    for (path, settings) in home::settings().filter(|_| is_new) {
        let location = follow_links(&path, |link| layout.read_link(link));
        if let Some((own, name)) = layout.writable_folder(&location)
            && !denied::is_denied(&path, hidden_paths, context)
        {
            UntrustedFolder::new(own).write(name, settings.as_bytes())?;
        }
    }
    Ok(layout)
}

impl Sandbox {
    /// A command that runs `program` in the working tree, with only the inherited variables, under
    /// a [reaper]. A run has one such command at a time.
    pub(crate) fn command(&self, program: &Path, extras: &[ExtraPath]) -> Result<Command> {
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
            show_with_its_packages(&mut layout, &program);
            for extra in extras {
                match extra {
                    ExtraPath::Program(other) => show_with_its_packages(&mut layout, other),
                    ExtraPath::Private(folder) => {
                        layout.put(folder, Mount::Writable(folder.clone()))
                    }
                }
            }
            layout.prepare()?;
            command.args(bubblewrap.arguments(&layout, &self.worktree)).arg("--");
            command.env("TMPDIR", TEMPORARY[0]);
        }
        command.arg(program);
        Ok(command)
    }

    /// The folders in which tools keep what they fetch, if those are the run's own.
    pub(crate) fn caches(&self) -> Vec<PathBuf> {
        self.isolation.as_ref().map(|_| home::caches()).unwrap_or_default()
    }

    /// Where these paths lead for the run's processes, whose home and `/tmp` are not the host's.
    pub(crate) fn resolve_links(&self, paths: Vec<String>) -> BTreeMap<String, String> {
        match &self.isolation {
            Some((_, layout)) => find_links(paths, |link| layout.read_link(link)),
            None => fs_util::resolve_links(paths),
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

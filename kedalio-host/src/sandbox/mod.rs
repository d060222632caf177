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

use kedalio_core::{Context, HiddenPaths};
use tokio::process::Command;

use self::bubblewrap::Bubblewrap;
use self::layout::{Layout, Mount};
use crate::error::HostError;
use crate::untrusted::Untrusted;
use crate::{keeper, links};

/// More paths to show, for a toolchain that the sandbox does not know.
const SHOWN_VARIABLE: &str = "KEDALIO_SANDBOX_SHOW";
const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
/// Without these no program starts, so they are shown whatever a rule says.
const PROGRAMS: &str = "
    /usr /bin /sbin /lib /lib32 /lib64 /etc/ld.so.cache /etc/alternatives
    /nix/store /gnu/store /run/current-system /home/linuxbrew/.linuxbrew";
/// Without these no model is reached.
const NETWORK: &str = "/etc/resolv.conf /etc/nsswitch.conf /etc/ssl/certs /etc/pki/tls/certs";

/// What all of a host's sandboxes have in common.
#[derive(Clone, Debug)]
pub(crate) struct Sandboxes {
    bubblewrap: Result<Bubblewrap, String>,
    /// The host's folder, the server's data and the like.
    sealed: Vec<PathBuf>,
}

/// What one run's sandbox is made from.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) is_on: bool,
    /// For the sandbox's own files. It lies beside the working tree, and no agent sees it.
    pub(crate) folder: PathBuf,
    pub(crate) context: Context,
    pub(crate) concealment: HiddenPaths,
    /// The folders of the objects that the tree borrows.
    pub(crate) history: Vec<PathBuf>,
}

/// Where one run's processes start.
#[derive(Debug)]
pub(crate) struct Sandbox {
    worktree: PathBuf,
    /// None if the owner has turned the sandbox off.
    walls: Option<(Bubblewrap, Layout)>,
}

/// Something that one process needs beside its program.
#[derive(Debug)]
pub(crate) enum Extra {
    /// Another program, which it starts by this path.
    Program(PathBuf),
    /// A folder of the host's, made if need be, that no other process of the run sees.
    Own(PathBuf),
}

impl Sandboxes {
    pub(crate) async fn new(sealed: Vec<PathBuf>) -> Self {
        Self { bubblewrap: Bubblewrap::find().await, sealed }
    }

    /// Why no agent can start in a sandbox here, and how to mend that.
    pub(crate) fn problem(&self) -> Option<String> {
        self.bubblewrap.clone().err()
    }

    pub(crate) async fn open(&self, plan: Plan) -> Result<Sandbox, HostError> {
        let worktree = PathBuf::from(&plan.context.worktree);
        if !plan.is_on {
            return Ok(Sandbox { worktree, walls: None });
        }
        let bubblewrap = self.bubblewrap.clone().map_err(HostError::Run)?;
        let sealed = self.sealed.clone();
        let layout = tokio::task::spawn_blocking(move || lay_out(&plan, &sealed)).await;
        let mut layout = layout.map_err(|error| HostError::Run(error.to_string()))??;
        // Layers need bubblewrap 0.11, and file systems that can be stacked.
        if layout.has_layers() && bubblewrap.try_out(&layout).await.is_err() {
            layout.unlayer();
        }
        Ok(Sandbox { worktree, walls: Some((bubblewrap, layout)) })
    }

    /// The start of a command line for a program that may only read these paths, or else why this
    /// machine has no sandbox.
    pub(crate) fn reading(
        &self,
        programs: &[PathBuf],
        files: &[PathBuf],
    ) -> Result<Vec<OsString>, HostError> {
        let bubblewrap = self.bubblewrap.clone().map_err(HostError::Run)?;
        let mut layout = Layout::new(Mount::Empty);
        PROGRAMS.split_whitespace().for_each(|path| layout.show(Path::new(path)));
        programs.iter().for_each(|path| layout.show(path));
        self.sealed.iter().for_each(|path| layout.hide(path));
        files.iter().for_each(|path| layout.show(path));
        let mut words = bubblewrap.words(&layout, Path::new("/"));
        words.extend(["--unshare-net".into(), "--".into()]);
        Ok(words)
    }
}

/// Each step overrides those before it.
fn lay_out(plan: &Plan, sealed: &[PathBuf]) -> Result<Layout, HostError> {
    let Plan { folder, context, concealment, history, .. } = plan;
    let is_new = !folder.exists();
    let mut layout = Layout::new(Mount::Shown);
    // Services and sessions keep their sockets and secrets here.
    layout.hide(Path::new("/run"));
    for path in TEMPORARY {
        let path = layout.reach(Path::new(path));
        layout.put(&path, Mount::own(folder, &path));
    }
    home::lay_out(&mut layout, folder);
    keys::places(home::users().as_deref()).iter().for_each(|path| layout.hide(path));
    home::show_programs(&mut layout);
    environment::paths_in(SHOWN_VARIABLE).iter().for_each(|path| layout.show(path));
    // Hidden first, so that other runs' trees are not searched.
    sealed.iter().for_each(|path| layout.hide(path));
    denied::hide(&mut layout, concealment, context)?;

    let needed = [PROGRAMS, NETWORK].into_iter().flat_map(str::split_whitespace);
    needed.for_each(|path| layout.show(Path::new(path)));
    sealed.iter().for_each(|path| layout.seal(path));
    history.iter().for_each(|path| layout.show(path));
    layout.put(Path::new(&context.worktree), Mount::Own(context.worktree.clone().into()));
    layout.prepare()?;

    for (path, settings) in home::settings().filter(|_| is_new) {
        let place = links::follow(&path, &mut |link| layout.read_link(link));
        if let Some((own, name)) = layout.own_place(&place)
            && !denied::is_denied(&path, concealment, context)
        {
            Untrusted::new(own).write(name, settings.as_bytes())?;
        }
    }
    Ok(layout)
}

impl Sandbox {
    /// A command that runs `program` in the working tree, with only the inherited variables, under
    /// a [keeper](crate::keeper). A run has one such command at a time.
    pub(crate) fn command(&self, program: &Path, extras: &[Extra]) -> Result<Command, HostError> {
        let program = locate(program)?;
        let run = self.worktree.parent().unwrap_or(&self.worktree);
        let mut command = keeper::kept(run, self.walls.is_some());
        command.current_dir(&self.worktree).env_clear().envs(environment::inherited());
        if let Some((bubblewrap, layout)) = &self.walls {
            let mut layout = layout.clone();
            show_with_its_packages(&mut layout, &program);
            for extra in extras {
                match extra {
                    Extra::Program(other) => show_with_its_packages(&mut layout, other),
                    Extra::Own(folder) => layout.put(folder, Mount::Own(folder.clone())),
                }
            }
            layout.prepare()?;
            command.args(bubblewrap.words(&layout, &self.worktree)).arg("--");
            command.env("TMPDIR", TEMPORARY[0]);
        }
        command.arg(program);
        Ok(command)
    }

    /// The folders in which tools keep what they fetch, if those are the run's own.
    pub(crate) fn caches(&self) -> Vec<PathBuf> {
        self.walls.as_ref().map(|_| home::caches()).unwrap_or_default()
    }

    /// Where these paths lead for the run's processes, whose home and `/tmp` are not the host's.
    pub(crate) fn links_among(&self, paths: Vec<String>) -> BTreeMap<String, String> {
        match &self.walls {
            Some((_, layout)) => links::links_read_by(paths, |link| layout.read_link(link)),
            None => links::links_among(paths),
        }
    }
}

/// The path at which a program is found, which a sandbox keeps.
pub(crate) fn locate(program: &Path) -> Result<PathBuf, HostError> {
    let missing = || HostError::Run(format!("there is no program `{}`", program.display()));
    environment::locate(program).ok_or_else(missing)
}

/// A program from npm loads the packages beside its own. No run may change the engine that resumes it.
fn show_with_its_packages(layout: &mut Layout, program: &Path) {
    let real = program.canonicalize().unwrap_or_default();
    let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    packages.into_iter().chain([program]).for_each(|path| layout.pin(path));
}

//! Resolves the paths in a command, and its redirections, to the files that they may name.

use super::builtins::is_stdin;
use super::{Access, AccessMode, Action, Argv, Mentions, Origin, Stdin, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::bytes::{classes, has_any};
use crate::glob::{Glob, Match, has_glob};
use crate::path::{Places, base_name, below, glob_below, join, names, resolve_links};
use crate::path_filter::PathFilter;
use crate::programs::{Arg, Kind};
use crate::syntax::{HOLE, Redirect, has_hole};

/// The longest path that Linux opens.
const PATH_BYTES_MAX: usize = 4096;
/// What stands between the paths in an argument.
const SEPARATORS: &[u8; 20] = b" \t\n\"'`=:,;()<>|&@{}\\";
/// What would make a second expansion change a word.
const EXPANDED_AGAIN: [char; 11] = [HOLE, '$', '`', '\\', '\'', '"', '~', '{', '(', '*', '?'];

impl<'a> Walker<'a, '_> {
    /// Follows redirections, and says whether one may take away standard output.
    pub(super) fn redirect(&mut self, redirects: &'a [Redirect<'a>]) -> bool {
        let mut writes = false;
        for redirect in redirects {
            let (target, mode, stdin) = match *redirect {
                Redirect::Text { body, stdin } => {
                    let text = self.value(&body.get());
                    if stdin {
                        self.scope.stdin = Stdin::Text(text);
                    }
                    continue;
                }
                Redirect::Read { target, stdin } => (target, AccessMode::READ, stdin),
                Redirect::Write(target) => (target, AccessMode::WRITE, false),
                Redirect::Duplicate { target, stdin } => {
                    writes = true;
                    if stdin {
                        self.scope.stdin = Stdin::Unknown;
                    }
                    if target.raw.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
                        continue;
                    }
                    (target, AccessMode::WRITE, false)
                }
            };
            writes |= mode.writes;
            let mut files = self.list(1);
            self.expand(&target, &mut files);
            for file in files {
                if matches!(redirect, Redirect::Duplicate { .. })
                    && file.text.contains(EXPANDED_AGAIN)
                {
                    self.unknown(Uncertainty::CommandInRedirection);
                }
                self.touch(file, mode.from(Origin::Redirection));
                if stdin {
                    let is_stream = is_stdin(file) && file.text != "/dev/null";
                    self.scope.stdin = if is_stream || file.has_holes() {
                        Stdin::Unknown
                    } else {
                        Stdin::File(file)
                    };
                }
            }
        }
        writes
    }

    pub(super) fn touch(&mut self, file: Arg<'a>, mode: AccessMode) {
        let xargs = self.scope.xargs.filter(|_| file.has_holes());
        self.touch_for(file, mode, xargs.copied());
    }

    /// Reports a file, once for each directory that the shell may be in.
    pub(super) fn touch_for(
        &mut self,
        file: Arg<'a>,
        mode: AccessMode,
        allowed_by: Option<Argv<'a>>,
    ) {
        let is_shell = mode.origin != Origin::Tool;
        let is_stream = file.text == "-" && mode.origin != Origin::Redirection && mode.reads;
        if is_shell && (file.text.is_empty() || is_stream || is_device(file.text)) {
            return;
        }
        let covered =
            self.scope.covered || matches!(mode.origin, Origin::Incidental | Origin::Mention);
        if covered && !mode.writes && !self.interest.covered_reads {
            return;
        }
        // Matching that command costs as much as its text, for each file.
        let allowed_by = allowed_by.filter(|_| self.spend(self.scope.text.len()));
        for directory in self.starts_of(file) {
            let Some(Arg { text: path, kind, .. }) = self.locate(directory, file) else { continue };
            let written = file.text;
            let access = Access { path, kind, written, mode, is_real: false, covered, allowed_by };
            (self.sink)(Action::File(&access));
            if !self.links.is_empty() || !self.context.links.is_empty() {
                self.through_links(directory, file, access);
            }
        }
    }

    fn starts_of(&self, file: Arg<'a>) -> &'a [Arg<'a>] {
        const ROOT: Arg<'static> = Arg::literal("/");
        if file.text.starts_with('/') { &[ROOT] } else { self.state.directories }
    }

    /// The absolute form of a path.
    fn locate(&mut self, directory: &Arg<'a>, file: Arg<'a>) -> Option<Arg<'a>> {
        if directory.text.len() > 1 && !self.spend(directory.text.len()) {
            return None;
        }
        let text = join(self.arena, directory.text, file.text);
        let kind = match directory.kind.max(file.kind) {
            _ if text.len() > PATH_BYTES_MAX => Kind::Unknown,
            Kind::Glob if may_climb(file.text) => Kind::Unknown,
            kind => kind.min(Kind::Unknown),
        };
        Some(Arg { text: &text[..text.floor_char_boundary(PATH_BYTES_MAX)], raw: file.raw, kind })
    }

    /// Every absolute path that a path may stand for.
    pub(super) fn locations(&mut self, file: Arg<'a>) -> &'a [Arg<'a>] {
        if !self.fits(0) {
            return &[];
        }
        let mut paths = self.list(1);
        paths.extend(
            self.starts_of(file).iter().filter_map(|directory| self.locate(directory, file)),
        );
        paths.into_bump_slice()
    }

    /// Makes a directory the current one.
    pub(super) fn enter(&mut self, directory: Arg<'a>) {
        let paths = self.locations(directory);
        // A program's own change of directory follows links before `..`, and `cd -P` does too.
        let is_unsure = !self.context.links.is_empty()
            && directory.text.trim_start_matches(['.', '/']).contains("..");
        let is_lost = paths.is_empty() || is_unsure || (directory.has_holes() && paths.len() > 1);
        self.state.directories = if is_lost { self.unknown_directory() } else { paths };
    }

    #[cold]
    pub(super) fn through_links(&mut self, directory: &Arg<'a>, file: Arg<'a>, access: Access<'a>) {
        let whole = self.concat(&[directory.text, "/", file.text]);
        let unfolded = below(whole, "/").filter(|_| file.text.contains(".."));
        for index in 0..self.links.len() {
            let (link, target) = self.links[index];
            let rest = unfolded.and_then(|path| below(path, link)).or(below(access.path, link));
            if let Some(rest) = rest.filter(|rest| self.spend(target.len() + rest.len())) {
                let path = join(self.arena, "/", self.concat(&[target, rest]));
                let kind = if path.contains(HOLE) { Kind::Unknown } else { access.kind };
                (self.sink)(Action::File(&Access { path, kind, ..access }));
            }
        }

        let links = &self.context.links;
        if links.is_empty() || whole.len() > 2 * PATH_BYTES_MAX || !self.spend(whole.len()) {
            return;
        }
        let follow = |walker: &mut Self, path: &str| match resolve_links(links, path) {
            Some(real) if real == access.path => {}
            Some(real) => {
                (walker.sink)(Action::File(&Access { path: &real, is_real: true, ..access }))
            }
            None => (walker.sink)(Action::File(&Access { kind: Kind::Unknown, ..access })),
        };
        follow(self, whole);
        if access.kind == Kind::Glob && self.spend(links.len() * access.path.len()) {
            for link in links.keys() {
                if let Some((rest, Match::Maybe)) = glob_below(access.path, link) {
                    follow(self, &format!("{link}{rest}"));
                }
            }
        }
    }

    /// Reports the paths that an argument of some program may contain.
    pub(super) fn mention(&mut self, arg: Arg<'a>) {
        self.mention_as(arg, AccessMode::NAME);
    }

    #[inline]
    pub(super) fn mention_as(&mut self, arg: Arg<'a>, mode: AccessMode) {
        self.search_for_host_token(arg.text);
        let is_wanted = match self.interest.mentions {
            Mentions::None => false,
            Mentions::Outside => !self.stays_inside(arg.text),
            Mentions::All => !self.is_filtered_out(arg),
        };
        if is_wanted {
            self.mention_parts(arg, mode);
        }
    }

    /// Leaves out the mentions that neither the filter nor a guard can care about.
    pub(crate) fn filter_mentions(&mut self, filter: &'a PathFilter) {
        if !self.places.has_guarded_in_worktree() {
            self.mention_filter = Some(filter);
        }
    }

    fn is_filtered_out(&mut self, arg: Arg<'a>) -> bool {
        let Some(filter) =
            self.mention_filter.filter(|_| matches!(arg.kind, Kind::Literal | Kind::Unknown))
        else {
            return false;
        };
        let directories = self.state.directories;
        if !std::ptr::eq(self.filtered_directories.0, directories) {
            let is_plain = |it: &Arg<'_>| {
                it.kind == Kind::Literal
                    && self.places.in_worktree(it.text)
                    && !filter.may_match(it.text)
            };
            self.filtered_directories = (directories, directories.iter().all(is_plain));
        }
        self.filtered_directories.1
            && self.links.is_empty()
            && !may_leave(arg.text)
            && !filter.may_match(arg.text)
    }

    /// Reports only what the guards are about: the host's token, and other runs' files.
    #[cold]
    pub(super) fn mention_guarded(&mut self, code: Arg<'a>) {
        self.search_for_host_token(code.text);
        let Places { worktree, host_token, runs_root, .. } = self.places;
        let guarded = || [host_token, runs_root].into_iter().flatten();
        if !guarded().any(|place| code.text.contains(place)) {
            return;
        }
        let is_guarded = |path: &&str| {
            guarded().any(|place| below(path, place).is_some()) && below(path, worktree).is_none()
        };
        for path in pieces(code.text).filter(is_guarded) {
            self.mention(code.part(path));
        }
    }

    /// Whether no path in some text can lead out of the worktree.
    fn stays_inside(&self, text: &str) -> bool {
        let is_inside = |dir: &Arg<'_>| self.places.in_worktree(dir.text);
        !may_leave(text) && self.links.is_empty() && self.state.directories.iter().all(is_inside)
    }

    #[inline(never)]
    fn mention_parts(&mut self, arg: Arg<'a>, mode: AccessMode) {
        // A command with another name is read twice, and its code can be long.
        let mention = (arg, mode, self.state.directories, self.links.len());
        if self.last_mention.replace(mention) == Some(mention) {
            return;
        }
        let is_one_name = arg.text.len() < PATH_BYTES_MAX && !has_any(arg.text, b"\n");
        let whole = Some(arg.text).filter(|text| is_one_name && has_any(text, SEPARATORS));
        for text in whole.into_iter().chain(pieces(arg.text)) {
            if text.chars().all(|character| character == HOLE) {
                continue;
            }
            let kind = match arg.kind {
                _ if has_hole(text) => Kind::Unknown,
                Kind::Literal | Kind::Unknown => Kind::Literal,
                _ if has_glob(text) => Kind::Glob,
                _ => Kind::Literal,
            };
            let piece = Arg { text, raw: arg.raw, kind };
            // The whole has been through the filter already.
            if (text.len(), kind) == (arg.text.len(), arg.kind) || !self.is_filtered_out(piece) {
                self.touch(self.at_home(piece), mode);
            }
        }
    }

    /// Expands a `~` or `$HOME` that the shell has left for a program to expand.
    pub(super) fn at_home(&self, file: Arg<'a>) -> Arg<'a> {
        let rest = file.text.strip_prefix('~').or(file.text.strip_prefix("$HOME"));
        let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) else {
            return file;
        };
        let home = self.places.home.map_or(UNKNOWN, Arg::literal);
        Arg { text: self.concat(&[home.text, rest]), raw: file.raw, kind: file.kind.max(home.kind) }
    }
}

/// Whether a path in some text may be absolute, start at a home folder, or climb.
fn may_leave(text: &str) -> bool {
    const AFTER_ANYTHING: u8 = 1;
    const AFTER_DOT: u8 = 2;
    const AFTER_SEPARATOR: u8 = 4;
    // For each byte: what it makes of the next place, and in which places it leads out.
    static PLACES: [u8; 256] = classes(&[(AFTER_DOT, b"."), (AFTER_SEPARATOR, SEPARATORS)]);
    static LEAVES: [u8; 256] =
        classes(&[(AFTER_ANYTHING, b"~$"), (AFTER_DOT, b".*?["), (AFTER_SEPARATOR, b"/")]);
    let mut place = AFTER_SEPARATOR;
    text.bytes().map(usize::from).any(|byte| {
        LEAVES[byte] & (std::mem::replace(&mut place, PLACES[byte]) | AFTER_ANYTHING) != 0
    })
}

#[inline]
fn is_separator(byte: u8) -> bool {
    static IS_SEPARATOR: [u8; 256] = classes(&[(1, SEPARATORS)]);
    IS_SEPARATOR[usize::from(byte)] != 0
}

/// The runs of text between separators.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = &text[text.bytes().position(|byte| !is_separator(byte))?..];
        let piece;
        (piece, text) = text.split_at(text.bytes().position(is_separator).unwrap_or(text.len()));
        Some(piece)
    })
}

/// Whether a path is a stream that every process has, and no file.
fn is_device(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| {
        matches!(name, "null" | "stdin" | "stdout" | "stderr" | "zero" | "random" | "urandom")
            || name.strip_prefix("fd/").is_some_and(|number| number.parse::<u16>().is_ok())
    })
}

/// Whether a glob could match `..` on its way, as `.*` does in bash before 5.2.
fn may_climb(glob: &str) -> bool {
    let folders = &glob[..glob.len() - base_name(glob).len()];
    has_any(folders, b".")
        && names(folders).any(|name| {
            name.starts_with('.') && has_glob(name) && Glob::of_argument(name).matches("..")
        })
}

//! Finds the searches and copies that open whole folders, and the restricted files that they reach.

use serde_json::Value;

use super::operands::{HERE, split_pattern};
use super::{Access, AccessMode, Action, Exec, Interest, Mentions, Origin, Walker};
use crate::arena::Arena;
use crate::call::Tool;
use crate::glob::Glob;
use crate::path::{Places, base_name, join, names};
use crate::programs::{Arg, Flag, Grammar, Invocation, Kind, Operands, Role, Special};
use crate::search::{Entries, Filter, Search, Searcher};
use crate::{Call, Context, braces};

/// The programs that print only names or sizes of the files that `find` gives them.
const LISTERS: [&str; 7] = ["ls", "stat", "du", "tree", "wc", "realpath", "readlink"];

pub(crate) fn searches_of(call: &Call, context: &Context) -> Vec<Search> {
    let ((tool, field), arena) = (Tool::of(call), Arena::take());
    let (Ok(subject), Ok(()), Tool::Shell | Tool::Searches) =
        (call.checked_subject(field), context.validate(), tool)
    else {
        return Vec::new();
    };
    let interest = Interest { mentions: Mentions::None, covered_reads: false, clauses: false };
    let sink = &mut |_: Action<'_>| {};
    let mut walker = Walker::new(&arena, context, Places::new(&arena, context), interest, sink);
    walker.searches = Some(Vec::new());
    walker.walk(call, tool, subject);
    walker.searches.unwrap_or_default()
}

impl Search {
    /// Leaves out what a pattern surely matches. One that is not known leaves out nothing.
    fn exclude(&mut self, pattern: Arg<'_>, applies_to: Entries) {
        let text = pattern.text.trim_start_matches("**/");
        let (text, applies_to) =
            match ["/**", "/*", "/"].iter().find_map(|end| text.strip_suffix(end)) {
                Some(folder) if applies_to != Entries::Files => (folder, Entries::Folders),
                _ => (text, applies_to),
            };
        let text =
            text.strip_prefix("*/").filter(|_| self.searcher == Searcher::Find).unwrap_or(text);
        // Programs differ on where a pattern with a slash starts, so only a name is sure.
        if !pattern.has_holes() && !text.contains('/') {
            self.filters.push(Filter { pattern: Glob::of_rule(text), includes: false, applies_to });
        }
    }

    /// Takes what a pattern may match.
    fn include(&mut self, pattern: Arg<'_>, applies_to: Entries) {
        let name = base_name(pattern.text);
        let is_plain = !pattern.has_holes() && !name.is_empty() && !name.contains('{');
        let pattern = Glob::of_rule(if is_plain { name } else { "*" });
        self.filters.push(Filter { pattern, includes: true, applies_to });
    }

    fn add_ripgrep_glob(&mut self, glob: Arg<'_>) {
        if glob.has_holes() {
            return self.take_everything();
        }
        self.globs.push(glob.text.to_owned());
        for text in braces::expand(glob.text).unwrap_or_else(|| vec!["*".to_owned()]) {
            match text.strip_prefix('!') {
                Some(excluded) => self.exclude(Arg::literal(excluded), Entries::All),
                None => self.include(Arg::literal(&text), Entries::All),
            }
        }
    }

    fn take_everything(&mut self) {
        self.include(Arg::literal("*"), Entries::All);
        self.globs.push("*".to_owned());
    }
}

fn has_any(invocation: &Invocation<'_>, names: &[&str]) -> bool {
    invocation.own_flags().iter().any(|flag| !flag.global && names.contains(&flag.name))
}

fn values<'a>(
    invocation: &Invocation<'a>,
) -> impl Iterator<Item = (&'a Flag<'a>, Arg<'a>)> + use<'a> {
    invocation.own_flags().iter().filter_map(|flag| Some((flag, flag.value?)))
}

fn grep(invocation: &Invocation<'_>) -> Search {
    let mut search = Search::new(Searcher::Grep);
    search.follows_links = has_any(invocation, &["R", "S", "dereference-recursive"]);
    for (flag, pattern) in values(invocation) {
        match flag.name {
            "exclude" => search.exclude(pattern, Entries::Files),
            "exclude-dir" => search.exclude(pattern, Entries::Folders),
            _ if flag.is("include") => search.include(pattern, Entries::Files),
            _ => {}
        }
    }
    search
}

fn ripgrep(invocation: &Invocation<'_>) -> Search {
    let mut search = Search::new(Searcher::Ripgrep);
    let flags = invocation.own_flags();
    let unrestricted =
        flags.iter().filter(|flag| matches!(flag.name, "u" | "unrestricted")).count();
    search.obeys_ignore_files = unrestricted == 0
        && !flags
            .iter()
            .any(|flag| flag.name.starts_with("no-ignore") || flag.name == "ignore-file");
    // The scanner takes `-.` for an option with a value, which may hold more letters.
    let has_dot = flags.iter().any(|flag| {
        flag.name == "."
            || flag.name.len() == 1
                && flag.known.is_none()
                && !flag.value_is_guess
                && flag.value.is_some_and(|rest| rest.text.contains('.'))
    });
    search.skips_hidden = unrestricted < 2 && !has_dot && !has_any(invocation, &["hidden"]);
    search.follows_links = has_any(invocation, &["L", "follow"]);
    for (flag, value) in values(invocation) {
        match flag.name {
            "iglob" if !value.text.starts_with('!') => search.take_everything(),
            "g" | "glob" | "iglob" => search.add_ripgrep_glob(value),
            "t" | "type" => search.types.push(value.text.to_owned()),
            _ => {}
        }
    }
    if has_any(invocation, &["glob-case-insensitive", "type-add"]) {
        search.types.clear();
        search.take_everything();
    }
    search
}

fn with_exclude(invocation: &Invocation<'_>, searcher: Searcher) -> Search {
    let mut search = Search::new(searcher);
    search.follows_links = has_any(invocation, &["L", "h", "dereference", "copy-links"]);
    // In rsync an earlier one of these wins over an exclusion.
    if searcher == Searcher::WithExclude
        && !has_any(invocation, &["include", "include-from", "filter"])
    {
        for (_, pattern) in values(invocation).filter(|(flag, _)| flag.is("exclude")) {
            search.exclude(pattern, Entries::All);
        }
    }
    search
}

/// None unless it gives the files that it finds to a program that opens them.
fn find<'a>(words: &'a [Arg<'a>]) -> Option<(Search, Vec<Arg<'a>>)> {
    let action = words
        .iter()
        .position(|word| word.text.starts_with("-exec") || word.text.starts_with("-ok"))?;
    let opens = |pair: &[Arg<'_>]| {
        let (program, operands) =
            (base_name(pair[1].text), Grammar::of(base_name(pair[1].text)).program.operands);
        (pair[0].text.starts_with("-exec") || pair[0].text.starts_with("-ok"))
            && !LISTERS.contains(&program)
            && matches!(
                operands,
                Operands::Read | Operands::PatternThenRead | Operands::Copied | Operands::Shell
            )
    };
    words.windows(2).any(opens).then_some(())?;
    let (mut search, tests) = (Search::new(Searcher::Find), &words[1..action]);
    let has = |texts: &[&str]| tests.iter().any(|word| texts.contains(&word.text));
    search.follows_links = !has(&["-type"]) || has(&["-L", "-follow"]);
    if !has(&["-o", "-or", ",", "("]) {
        let mut exclusions = Vec::new();
        for (at, pair) in tests.windows(2).enumerate() {
            let is_negated = at > 0 && matches!(tests[at - 1].text, "!" | "-not");
            match (pair[0].text, is_negated) {
                ("-name", false) => search.include(pair[1], Entries::Files),
                ("-name", true) => exclusions.push((pair[1], Entries::Files)),
                ("-path", true)
                    if pair[1].text.starts_with("*/") && pair[1].text.ends_with("/*") =>
                {
                    exclusions.push((pair[1], Entries::Folders));
                }
                _ => {}
            }
        }
        exclusions.into_iter().for_each(|(pattern, entries)| search.exclude(pattern, entries));
    }
    let roots =
        tests.iter().skip_while(|word| matches!(word.text, "-H" | "-L" | "-P" | "-E" | "--"));
    Some((
        search,
        roots.take_while(|word| !word.text.starts_with(['-', '!', '('])).copied().collect(),
    ))
}

fn git_grep<'a>(invocation: &Invocation<'a>) -> (Search, Vec<Arg<'a>>) {
    let mut search = Search::new(Searcher::GitGrep);
    search.obeys_ignore_files = !has_any(invocation, &["no-index", "no-exclude-standard"]);
    let (mut roots, mut exclusions, mut has_glob) = (Vec::new(), Vec::new(), false);
    let operands = split_pattern(invocation).1;
    let first = invocation.operands.len() - operands.len();
    for (at, spec) in (first..).zip(operands.iter().map(|operand| operand.arg)) {
        let excluded =
            [":!", ":^", ":(exclude)"].iter().find_map(|start| spec.text.strip_prefix(start));
        let is_path =
            invocation.before_dashes.is_some_and(|dashes| at >= dashes) || spec.text.ends_with('/');
        match excluded {
            // Without the star it names only the one at the top.
            Some(text) if text.starts_with('*') => exclusions.push(spec.part(text)),
            Some(_) => {}
            None if !is_path => {}
            None if spec.text.starts_with(':') || crate::glob::has_glob(spec.text) => {
                let extension =
                    spec.text.strip_prefix("*.").is_some_and(|end| !end.contains(['/', '*']));
                search.include(if extension { spec } else { Arg::literal("*") }, Entries::Files);
                has_glob = true;
            }
            None => roots.push(spec),
        }
    }
    if has_glob && !roots.is_empty() {
        search.filters.clear();
        roots.clear();
    }
    for pattern in exclusions {
        search.exclude(
            pattern,
            if pattern.text.ends_with("/*") { Entries::Folders } else { Entries::Files },
        );
    }
    (search, roots)
}

fn zip<'a>(words: &'a [Arg<'a>]) -> (Search, Vec<Arg<'a>>) {
    let (mut search, mut roots, mut is_excluding) = (Search::new(Searcher::Zip), Vec::new(), false);
    search.follows_links = true;
    for &word in &words[1..] {
        match word.text {
            option if option.starts_with('-') => {
                is_excluding = matches!(option, "-x" | "--exclude")
            }
            _ if !is_excluding => roots.push(word),
            text if !text.starts_with('*') => {}
            text => search.exclude(
                word,
                if text.ends_with("/*") { Entries::Folders } else { Entries::Files },
            ),
        }
    }
    // The first is the archive, unless that is standard output.
    let archives = usize::from(!words.iter().any(|word| word.text == "-"));
    (search, roots.into_iter().skip(archives).collect())
}

impl<'a> Walker<'a, '_> {
    /// Whether anybody cares which folders a call opens.
    #[inline]
    pub(super) fn follows_searches(&self) -> bool {
        self.searches.is_some() || !self.context.files.is_empty()
    }

    #[cold]
    pub(super) fn search_by_command(&mut self, exec: &Exec<'a>) {
        let (invocation, words) = (&exec.invocation, exec.argv.words);
        let is_recursive = invocation.roles.has(Role::Recursive);
        let args = |operands: &[crate::programs::Operand<'a>]| {
            Vec::from_iter(operands.iter().map(|it| it.arg))
        };
        let (all, files) = (args(invocation.own_operands()), || args(split_pattern(invocation).1));
        let sources = || match all.split_last() {
            Some((_, sources)) if !sources.is_empty() && !invocation.roles.has(Role::Target) => {
                sources.to_vec()
            }
            _ => all.clone(),
        };
        let copy = |searcher| (with_exclude(invocation, searcher), sources());
        let (mut search, roots) = match exec.name.to_ascii_lowercase().as_str() {
            "grep" | "egrep" | "fgrep" | "ggrep" if is_recursive => (grep(invocation), files()),
            "rg" if !has_any(invocation, &["files", "version", "type-list"]) => {
                (ripgrep(invocation), files())
            }
            "ag" | "ack" => (Search::new(Searcher::Other), files()),
            "git" if invocation.program().operands == Operands::PatternThenRead => {
                git_grep(invocation)
            }
            "diff" if is_recursive => (
                Search { follows_links: true, ..with_exclude(invocation, Searcher::WithExclude) },
                all.clone(),
            ),
            "cp" if is_recursive => copy(Searcher::Other),
            "scp" if has_any(invocation, &["r"]) => copy(Searcher::Other),
            "rsync" => copy(Searcher::WithExclude),
            "zip" if has_any(invocation, &["r", "recurse-paths"]) => zip(words),
            "tar" => return self.archive(exec),
            _ if invocation.program().special == Special::Finds => match find(words) {
                Some(found) => found,
                None => return,
            },
            _ => return,
        };
        if invocation.may_hide_words() && search.searcher == Searcher::Ripgrep {
            (search.obeys_ignore_files, search.skips_hidden) = (false, false);
        }
        let defaults_here = !matches!(search.searcher, Searcher::Zip | Searcher::WithExclude);
        self.open_folders(search, if roots.is_empty() && defaults_here { &[HERE] } else { &roots });
    }

    /// `tar` opens files only to add them, and each `-C` moves what follows it.
    fn archive(&mut self, exec: &Exec<'a>) {
        let invocation = &exec.invocation;
        let old_style = exec.argv.words.get(1).filter(|first| !first.text.starts_with('-'));
        let adds = has_any(invocation, &["c", "create", "r", "append", "u", "update"])
            || old_style.is_some_and(|letters| letters.text.contains(['c', 'r', 'u']));
        if !adds {
            return;
        }
        let (mut search, before) =
            (with_exclude(invocation, Searcher::WithExclude), self.state.directories);
        search.follows_links |= old_style.is_some_and(|letters| letters.text.contains('h'));
        let mut words = exec.argv.words[1..].iter();
        while let Some(&word) = words.next() {
            match (word.text, word.text.strip_prefix("--directory=")) {
                ("-C" | "--directory", _) => {
                    words.next().into_iter().for_each(|folder| self.enter(*folder))
                }
                (_, Some(folder)) => self.enter(word.part(folder)),
                ("--exclude", _) => drop(words.next()),
                (text, _) if !text.starts_with('-') => self.open_folders(search.clone(), &[word]),
                _ => {}
            }
        }
        self.state.directories = before;
    }

    /// Claude Code's `Grep` is ripgrep with hidden files, and with globs between blanks or commas.
    #[cold]
    pub(super) fn search_by_tool(&mut self, call: &Call, folder: Arg<'a>) {
        let text = |key| call.input.get(key).and_then(Value::as_str);
        let mut search = Search { obeys_ignore_files: true, ..Search::new(Searcher::GrepTool) };
        search.add_ripgrep_glob(Arg::literal("!.git"));
        for globs in text("glob").unwrap_or_default().split_whitespace() {
            let globs =
                globs.split(|ch| ch == ',' && !globs.contains('{')).filter(|it| !it.is_empty());
            globs.for_each(|glob| search.add_ripgrep_glob(Arg::literal(glob)));
        }
        search.types.extend(text("type").map(str::to_owned));
        self.open_folders(search, &[folder]);
    }

    fn open_folders(&mut self, search: Search, roots: &[Arg<'a>]) {
        let roots = roots.iter().filter(|root| !root.text.is_empty());
        // A root that is known only at run time is asked about for that.
        for root in Vec::from_iter(
            roots.flat_map(|root| self.locations(*root)).filter(|it| !it.has_holes()),
        ) {
            let size = size_of::<Search>() + root.text.len() + search.filters.len() * 256;
            if !self.spend(size * (1 + self.context.files.len())) {
                return;
            }
            let mut search = Search {
                root: root.text.to_owned(),
                is_glob: root.kind == Kind::Glob,
                ..search.clone()
            };
            // What the shell expands is named, and so is opened even if it is ignored.
            search.obeys_ignore_files &= !search.is_glob;
            search.skips_hidden &=
                !search.is_glob || !names(root.text).any(|name| name.starts_with('.'));
            self.open_files(&search, root.text);
            self.searches.iter_mut().for_each(|all| all.push(search.clone()));
        }
    }

    fn open_files(&mut self, search: &Search, root: &'a str) {
        let mode = AccessMode::READ.from(Origin::Found(search.searcher));
        for file in &self.context.files {
            let path = join(self.arena, "/", file);
            if search.reaches(path, false) {
                let access = Access { written: root, mode, covered: true, ..Access::reading(path) };
                (self.sink)(Action::File(&access));
                if !self.context.links.is_empty() {
                    self.through_links(&Arg::literal("/"), Arg::literal(path), access);
                }
            }
        }
    }
}

//! Walks a long line piece by piece, so that its memory does not grow with its length.
//!
//! An arena frees nothing. So after some pieces, what the line has set up so far is copied to a new
//! arena, and the old one is dropped with its syntax trees.

use bumpalo::Bump;

use super::state::State;
use super::{Function, Scope, WALK_BYTES_PER_BYTE, Walker};
use crate::programs::Arg;
use crate::syntax::{self, Script, Separator};

/// A line up to this long is parsed whole.
pub(super) const SHORT_BYTES_MAX: usize = 16 << 10;
/// About this much of a longer one is parsed at a time.
const PIECE_BYTES: usize = 2 << 10;
/// An arena is replaced once it has grown to this size.
const REPLACED_BYTES: usize = 256 << 10;
/// With more than this to copy, an arena is kept. That keeps time linear.
const CARRIED_BYTES_MAX: usize = REPLACED_BYTES;

/// What the later commands of a line inherit.
struct Carried<'a> {
    state: State<'a>,
    failed: State<'a>,
    jumped: Option<State<'a>>,
    /// The name and the body of each function, to be parsed again.
    functions: Vec<(&'a str, &'a str)>,
    deferred_scripts: Vec<Arg<'a>>,
    links: Vec<(&'a str, &'a str)>,
}

impl Carried<'_> {
    fn copied<'b>(self, arena: &'b Bump) -> Carried<'b> {
        let text = |text: &str| &*arena.alloc_str(text);
        let pair = |(one, other): &(&str, &str)| (text(one), text(other));
        let arg = |arg: &Arg<'_>| Arg { text: text(arg.text), raw: "", kind: arg.kind };
        let state = |state: State<'_>| State {
            directories: arena.alloc_slice_fill_iter(state.directories.iter().map(arg)),
            variables: state.variables.copied(arena, text),
            branches: arena.alloc_slice_fill_iter(state.branches.iter().map(arg)),
            git: state.git,
            ended: state.ended,
        };
        Carried {
            state: state(self.state),
            failed: state(self.failed),
            jumped: self.jumped.map(state),
            functions: self.functions.iter().map(pair).collect(),
            deferred_scripts: self.deferred_scripts.iter().map(arg).collect(),
            links: self.links.iter().map(pair).collect(),
        }
    }
}

impl<'a> Walker<'a, '_> {
    #[cold]
    pub(super) fn long_line(&mut self, text: &'a str) {
        self.clause(text);
        let (mut rest, mut then, mut between) = (text, Separator::Sequence, Bump::new());
        let mut carried = self.carried(self.state);
        loop {
            let arena = Bump::new();
            let own = carried.copied(&arena);
            between.reset();
            let mut walker = Walker {
                arena: &arena,
                sink: &mut *self.sink,
                state: own.state,
                jumped: own.jumped,
                scope: Scope { text, ..Scope::default() },
                output: None,
                functions: own.functions.iter().filter_map(|it| function(&arena, *it)).collect(),
                deferred_scripts: own.deferred_scripts,
                links: own.links,
                searches: self.searches.take(),
                ..*self
            };
            if walker.functions.len() < own.functions.len() {
                walker.give_up();
            }
            let mut failed = own.failed;
            loop {
                let (script, after) = syntax::parse_start(&arena, rest, 0, PIECE_BYTES);
                failed = walker.piece(failed, then, script);
                then = script.last().map_or(then, |last| last.then);
                rest = after.inspect_err(|fault| walker.syntax_error(*fault)).unwrap_or("");
                if rest.is_empty() {
                    self.searches = walker.searches;
                    return;
                }
                if arena.allocated_bytes() >= REPLACED_BYTES && walker.can_move(failed) {
                    break;
                }
            }
            carried = walker.carried(failed).copied(&between);
            (self.pipelines, self.fuel) = (walker.pipelines, walker.fuel);
            self.searches = walker.searches;
        }
    }

    /// Walks a piece, which follows a pipeline that left `failed` and ends in `then`.
    fn piece(&mut self, mut failed: State<'a>, then: Separator, piece: Script<'a>) -> State<'a> {
        let joins = |then| matches!(then, Separator::And | Separator::Or);
        let end = piece.iter().position(|pipeline| !joins(pipeline.then));
        let continued = if joins(then) { end.map_or(piece.len(), |end| end + 1) } else { 0 };
        let (list, script) = piece.split_at(continued);
        failed = self.rest_of_list(failed, then, list);
        if list.last().is_some_and(|last| last.then == Separator::Background) {
            // The list has been followed as if it ran in this shell.
            self.give_up();
            (self.state.ended, failed.ended) = (false, false);
        }
        if script.is_empty() {
            return failed;
        }
        self.merge_in(failed);
        self.script(script)
    }

    fn carried(&self, failed: State<'a>) -> Carried<'a> {
        Carried {
            state: self.state,
            failed,
            jumped: self.jumped,
            functions: self.functions.iter().map(|it| (it.name, it.body.text)).collect(),
            deferred_scripts: self.deferred_scripts.clone(),
            links: self.links.clone(),
        }
    }

    /// Whether all that later commands inherit is small, and can be copied.
    fn can_move(&self, failed: State<'a>) -> bool {
        let args = |args: &[Arg<'_>]| {
            size_of_val(args) + args.iter().map(|arg| arg.text.len()).sum::<usize>()
        };
        let states = [self.state, failed].into_iter().chain(self.jumped);
        let states =
            states.map(|it| args(it.directories) + args(it.branches) + it.variables.text_bytes());
        let functions = self.functions.iter();
        let functions =
            functions.map(|it| it.name.len() + it.body.text.len() * WALK_BYTES_PER_BYTE);
        let links = self.links.iter().map(|(link, target)| link.len() + target.len());
        let bytes = states.chain(functions).chain(links).sum::<usize>();
        // A here-document may stand after the text of its function.
        bytes + args(&self.deferred_scripts) <= CARRIED_BYTES_MAX
            && self.functions.iter().all(|it| !it.body.text.contains("<<"))
    }
}

fn function<'a>(arena: &'a Bump, (name, body): (&'a str, &'a str)) -> Option<Function<'a>> {
    let body = syntax::parse(arena, body, 0).0.first()?.stages.first()?;
    Some(Function { name, body, is_running: false })
}

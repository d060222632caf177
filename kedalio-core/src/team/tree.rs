//! The tree of a team's runs, with walks over ancestors and subtrees.

use std::ops::{Index, IndexMut};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::run::{Run, Totals};
use crate::{Refusal, Result, RunId};

/// Runs in the order of their start, so a run's number is its node, and parents come first.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree(DiGraph<Run, ()>);

fn node(id: &RunId) -> NodeIndex {
    NodeIndex::new(id.index())
}

impl Tree {
    pub(super) fn add(&mut self, run: Run) {
        let parent = run.parent.as_ref().map(node);
        let child = self.0.add_node(run);
        if let Some(parent) = parent {
            self.0.add_edge(parent, child, ());
        }
    }

    /// Whether `run` is the one that comes next, below a parent that is there.
    pub(super) fn is_next(&self, run: &RunId, parent: Option<&RunId>) -> bool {
        run.index() == self.len() && parent.map_or(self.len() == 0, |id| self.get(id).is_ok())
    }

    pub(super) fn len(&self) -> usize {
        self.0.node_count()
    }

    pub(super) fn get(&self, id: &RunId) -> Result<&Run> {
        let found = self.0.node_weight(node(id)).filter(|run| run.id == *id);
        found.ok_or_else(|| Refusal::UnknownRun { run: id.clone() })
    }

    pub(super) fn lead(&self) -> &Run {
        self.at(0)
    }

    pub(super) fn at(&self, index: usize) -> &Run {
        &self.0[NodeIndex::new(index)]
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.0.node_weights()
    }

    pub(super) fn runs_mut(&mut self) -> impl Iterator<Item = &mut Run> {
        self.0.node_weights_mut()
    }

    pub(super) fn children(&self, run: &Run) -> impl Iterator<Item = &Run> {
        self.0.neighbors(node(&run.id)).map(|child| &self.0[child])
    }

    /// The run, then its parent, and so on up to the lead.
    pub(super) fn lineage<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a Run> {
        std::iter::successors(Some(run), |run| run.parent.as_ref().map(|parent| &self[parent]))
    }

    pub(super) fn ancestors<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a Run> {
        self.lineage(run).skip(1)
    }

    /// Whether `run` is `top`, or below it.
    pub(super) fn is_within(&self, run: &RunId, top: &RunId) -> bool {
        self.lineage(&self[run]).any(|ancestor| ancestor.id == *top)
    }

    /// The run and everything below it, each parent right before its children.
    pub(super) fn subtree(&self, run: &Run) -> impl Iterator<Item = &Run> {
        Dfs::new(&self.0, node(&run.id)).iter(&self.0).map(|index| &self.0[index])
    }

    /// Alters the totals of a run and of every ancestor.
    pub(super) fn update_totals(&mut self, run: &RunId, change: impl Fn(&mut Totals)) {
        let mut next = Some(node(run));
        while let Some(at) = next {
            change(&mut self.0[at].subtree);
            next = self.0[at].parent.as_ref().map(node);
        }
    }
}

impl Index<&RunId> for Tree {
    type Output = Run;

    fn index(&self, id: &RunId) -> &Run {
        &self.0[node(id)]
    }
}

impl IndexMut<&RunId> for Tree {
    fn index_mut(&mut self, id: &RunId) -> &mut Run {
        &mut self.0[node(id)]
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.runs().eq(other.runs())
    }
}

// A plain list, so that snapshots do not depend on the graph library's own format.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.runs())
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let damaged = || serde::de::Error::custom("the runs do not form a tree");
        let mut tree = Self::default();
        for run in Vec::<Run>::deserialize(deserializer)? {
            if !tree.is_next(&run.id, run.parent.as_ref()) {
                return Err(damaged());
            }
            tree.add(run);
        }
        if tree.len() == 0 { Err(damaged()) } else { Ok(tree) }
    }
}

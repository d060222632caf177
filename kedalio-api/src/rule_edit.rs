//! Edits of rule lists, which a server applies to the current rules so that no other edit is lost.

use std::collections::BTreeMap;

use kedalio_core::{Delegation, Restrictions, Verdict};
use serde_json::{Value, json};

use crate::Result;
use crate::macros::bodies;
use crate::rule_lines::rules_of;

/// Rules, by the list that they are in.
pub(crate) type RuleLists = BTreeMap<Verdict, Vec<String>>;

bodies! {
    /// An edit of rule lists: first `set`, then `remove`, then `add`. Repeating it changes nothing.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct RuleEdit {
        /// Lists to replace.
        pub set: BTreeMap<Verdict, Vec<String>>,
        /// What those lists held when they were read. A rule that somebody has added or removed
        /// since then stays added or removed.
        pub shown: BTreeMap<Verdict, Vec<String>>,
        /// Rules to take out of a list, if they are there.
        pub remove: BTreeMap<Verdict, Vec<String>>,
        /// Rules to append to a list, unless they are there.
        pub add: BTreeMap<Verdict, Vec<String>>,
    }
}

impl RuleEdit {
    /// The edit that takes `rules` out of every list.
    pub fn removing(rules: &[String]) -> Self {
        let lists = Verdict::ALL.into_iter().filter(|_| !rules.is_empty());
        Self { remove: lists.map(|list| (list, rules.to_vec())).collect(), ..Self::default() }
    }

    /// The edit that replaces lists with lines as a person types them, blank or quoted ones too.
    pub fn replacing(lists: impl IntoIterator<Item = (Verdict, Vec<String>)>) -> Result<Self> {
        let set = lists.into_iter().map(|(list, lines)| Ok((list, rules_of(list, &lines)?)));
        Ok(Self { set: set.collect::<Result<_>>()?, ..Self::default() })
    }

    /// Whether it names no rule and replaces no list.
    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.remove.values().chain(self.add.values()).all(Vec::is_empty)
    }

    /// The owner's `rules` after this edit.
    pub fn apply_to_rules(&self, rules: &Restrictions) -> Result<Restrictions> {
        Ok(Restrictions::from_value(&self.apply(json!(rules), |list| rules.rules(list)))?)
    }

    pub(crate) fn apply_to_delegation(&self, old: Delegation) -> Result<Delegation> {
        // Loading it again would drop its warnings about unknown keys.
        if self.is_empty() {
            return Ok(old);
        }
        Ok(Delegation::from_value(&self.apply(json!(old), |list| old.rules(list)))?)
    }

    fn apply<'a>(&self, mut permissions: Value, rules: impl Fn(Verdict) -> &'a [String]) -> Value {
        for list in Verdict::ALL {
            let edited = self.edit_list(list, rules(list));
            if edited != rules(list) {
                permissions[list.as_str()] = edited.into();
            }
        }
        permissions
    }

    fn edit_list(&self, list: Verdict, current: &[String]) -> Vec<String> {
        let mut rules = self.set.get(&list).map_or(current, Vec::as_slice).to_vec();
        let mut added = Vec::new();
        if let Some(shown) = self.shown.get(&list) {
            rules.retain(|rule| current.contains(rule) || !shown.contains(rule));
            added.extend(current.iter().filter(|rule| !shown.contains(rule)));
        }
        let removed = self.remove.get(&list).map_or(&[][..], Vec::as_slice);
        rules.retain(|rule| !removed.contains(rule));
        added.retain(|rule| !removed.contains(rule));
        for rule in added.into_iter().chain(self.add.get(&list).into_iter().flatten()) {
            if !rules.contains(rule) {
                rules.push(rule.clone());
            }
        }
        rules
    }
}

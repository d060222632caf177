//! Loaded rules: what one level may do, and what the owner forbids everywhere.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::permissions::Permissions;
use crate::rules::RuleSet;
use crate::settings::Settings;
use crate::{Hint, PolicyError, RulesProblem, Verdict, Warning};

/// What one level of a team may do: a Claude Code `permissions` object, loaded and indexed.
///
/// Cloning is cheap. Two delegations are equal when their rules have the same text. The default is
/// empty, and allows only the baseline.
#[derive(Clone, Default)]
pub struct Delegation(Arc<Loaded>);

#[derive(Default)]
struct Loaded {
    permissions: Permissions,
    warnings: Vec<Warning>,
    rules: RuleSet,
}

impl Delegation {
    /// Loads a `permissions` object.
    pub fn from_value(value: &Value) -> Result<Self, PolicyError> {
        let (permissions, warnings) = Permissions::from_value(value)?;
        Self::load(permissions, warnings, None)
    }

    /// Loads the text of a whole settings file, or of its `permissions` object alone. Comments,
    /// trailing commas, a byte-order mark and CRLF make no difference.
    pub fn from_settings(text: &str) -> Result<Self, PolicyError> {
        let settings = Settings::parse(text)?;
        let (permissions, warnings) = settings.permissions()?;
        Self::load(permissions, warnings, Some(&settings))
    }

    /// Loads three lists of rules.
    pub fn from_lists<Rule: Into<String>>(
        allow: impl IntoIterator<Item = Rule>,
        ask: impl IntoIterator<Item = Rule>,
        deny: impl IntoIterator<Item = Rule>,
    ) -> Result<Self, PolicyError> {
        let mut permissions = Permissions::default();
        permissions.list_mut(Verdict::Allow).extend(allow.into_iter().map(Into::into));
        permissions.list_mut(Verdict::Ask).extend(ask.into_iter().map(Into::into));
        permissions.list_mut(Verdict::Deny).extend(deny.into_iter().map(Into::into));
        Self::from_permissions(permissions)
    }

    /// The rules of one list, as they were written.
    pub fn rules(&self, list: Verdict) -> &[String] {
        self.permissions().list(list)
    }

    /// This delegation, with the rules that one list does not yet contain appended to it.
    pub fn with_rules(
        &self,
        list: Verdict,
        rules: impl IntoIterator<Item = String>,
    ) -> Result<Self, PolicyError> {
        let mut permissions = self.permissions().clone();
        let mut seen: HashSet<String> = self.rules(list).iter().cloned().collect();
        let added = rules.into_iter().filter(|rule| seen.insert(rule.clone()));
        permissions.list_mut(list).extend(added);
        self.reloaded(permissions)
    }

    /// This delegation, with a rule taken out of one list.
    pub fn without_rule(&self, list: Verdict, rule: &str) -> Result<Self, PolicyError> {
        let mut permissions = self.permissions().clone();
        permissions.list_mut(list).retain(|own| own != rule);
        self.reloaded(permissions)
    }

    fn reloaded(&self, permissions: Permissions) -> Result<Self, PolicyError> {
        let about_keys = self.warnings().iter().filter(|warning| warning.rule().is_none());
        Self::load(permissions, about_keys.cloned().collect(), None)
    }

    /// Whether it keeps the baseline.
    pub fn has_baseline(&self) -> bool {
        !self.permissions().without_baseline
    }

    /// What was loaded but grants nothing: broken `allow` rules, modes and unknown keys.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// Only the `ask`, `serious` and `deny` lists.
    pub fn restrictions(&self) -> Restrictions {
        let mut permissions = Permissions::default();
        for list in [Verdict::Ask, Verdict::Serious, Verdict::Deny] {
            *permissions.list_mut(list) = self.rules(list).to_vec();
        }
        Restrictions(Self::from_permissions(permissions).expect("these rules have loaded before"))
    }

    pub(crate) fn from_permissions(permissions: Permissions) -> Result<Self, PolicyError> {
        Self::load(permissions, Vec::new(), None)
    }

    pub(crate) fn permissions(&self) -> &Permissions {
        &self.0.permissions
    }

    pub(crate) fn rule_set(&self) -> &RuleSet {
        &self.0.rules
    }

    fn load(
        permissions: Permissions,
        mut warnings: Vec<Warning>,
        settings: Option<&Settings<'_>>,
    ) -> Result<Self, PolicyError> {
        let mut rules = RuleSet::default();
        for list in Verdict::ALL {
            for (position, rule) in permissions.list(list).iter().enumerate() {
                let Err(fault) = rules.add(list, position, rule) else { continue };
                if list == Verdict::Allow {
                    warnings.push(fault.into_warning(rule));
                    continue;
                }
                let error = fault.into_error(list, rule);
                return Err(match settings {
                    Some(settings) => settings.locate(error, list, rule),
                    None => error,
                });
            }
        }
        Ok(Self(Arc::new(Loaded { permissions, warnings, rules })))
    }
}

impl PartialEq for Delegation {
    fn eq(&self, other: &Self) -> bool {
        self.permissions() == other.permissions()
    }
}

impl Eq for Delegation {}

impl fmt::Debug for Delegation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.permissions().fmt(formatter)
    }
}

impl Serialize for Delegation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.permissions().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Delegation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// The owner's own rules: `ask`, `serious` and `deny` lists that restrict a whole chain. They are
/// no level, so they need not allow anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Restrictions(pub(crate) Delegation);

impl Restrictions {
    /// Loads an object that contains `ask`, `serious` and `deny` lists.
    pub fn from_value(value: &Value) -> Result<Self, PolicyError> {
        let mut keys = value.as_object().into_iter().flat_map(|object| object.keys());
        match keys.find(|key| Verdict::named(key) <= Some(Verdict::Allow)) {
            Some(key) if key == "allow" => Err(cannot_allow()),
            Some(key) => {
                let message = RulesProblem::UnknownRestrictionsKey { key: key.clone() };
                Err(PolicyError::new(message, Hint::UseRestrictiveList))
            }
            None => Delegation::from_value(value).map(Self),
        }
    }

    /// The rules of one list, as they were written. The `allow` list is always empty.
    pub fn rules(&self, list: Verdict) -> &[String] {
        self.0.rules(list)
    }

    /// These restrictions, with the rules that one list does not yet contain appended to it.
    pub fn with_rules(
        &self,
        list: Verdict,
        rules: impl IntoIterator<Item = String>,
    ) -> Result<Self, PolicyError> {
        if list == Verdict::Allow {
            return Err(cannot_allow());
        }
        self.0.with_rules(list, rules).map(Self)
    }

    /// Whether there is no rule at all.
    pub fn is_empty(&self) -> bool {
        Verdict::ALL.into_iter().all(|list| self.rules(list).is_empty())
    }
}

fn cannot_allow() -> PolicyError {
    PolicyError::new(RulesProblem::AllowInRestrictions, Hint::AllowInDelegation)
}

impl<'de> Deserialize<'de> for Restrictions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

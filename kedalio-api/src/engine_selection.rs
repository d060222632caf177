//! What a project's runs run on, and the shell that a project of Codex alone gets by default.

use kedalio_core::validate::check_name;
use kedalio_core::{Delegation, Engine, EngineConfig, EngineSelector, Refusal, Verdict};

use crate::Account;
use crate::project::Project;

pub(crate) const SHELL: &str = "Bash";

impl Project {
    /// Its engines, the lead's first.
    pub fn engines(&self) -> impl Iterator<Item = Engine> {
        std::iter::once(self.engine).chain(self.other_engines.iter().copied())
    }

    /// The seat of a new team's lead. Where it lists no account, the owner may name any engine,
    /// and where it lists no model for the engine, any model.
    pub fn lead_seat(
        &self,
        choice: EngineSelector<'_>,
        accounts: &[Account],
    ) -> Result<EngineConfig, Refusal> {
        let of_account = choice.account.map(|name| self.engine_of_account(name, accounts));
        let engine = choice.engine.or(of_account).unwrap_or(self.engine);
        let mut open = self.clone();
        if self.accounts.is_empty() && self.engines().all(|it| it != engine) {
            open.other_engines.push(engine);
        }
        if let Some(model) = choice.model.filter(|_| self.models_of(engine).next().is_none()) {
            check_name("name of a model", model)?;
            open.models.push(format!("{engine}/{model}"));
        }
        EngineSelector { engine: Some(engine), ..choice }.among(&open.seats(accounts))
    }

    /// For each engine, every pairing of its accounts and models.
    pub(crate) fn seats(&self, accounts: &[Account]) -> Vec<EngineConfig> {
        let mut seats = Vec::new();
        for engine in self.engines() {
            let mut models: Vec<_> = self.models_of(engine).map(|it| Some(it.to_owned())).collect();
            if models.is_empty() {
                models.push(engine.default_model());
            }
            for account in self.accounts_of(engine, accounts) {
                let is_it =
                    |it: &&Account| it.engine == engine && Some(&it.name) == account.as_ref();
                let metered = accounts.iter().find(is_it).is_some_and(|it| it.metered);
                let seat =
                    |model| EngineConfig { engine, account: account.clone(), model, metered };
                seats.extend(models.iter().cloned().map(seat));
            }
        }
        seats
    }

    fn accounts_of(&self, engine: Engine, accounts: &[Account]) -> Vec<Option<String>> {
        if self.accounts.is_empty() {
            let usable = accounts.iter().filter(|it| it.engine == engine);
            let first = usable.min_by_key(|it| it.cleared < self.data_class);
            return vec![first.map(|it| it.name.clone())];
        }
        let is_its_own = |name: &&String| self.engine_of_account(name, accounts) == engine;
        self.accounts.iter().filter(is_its_own).cloned().map(Some).collect()
    }

    /// An account that fits none of the others falls to the lead's engine, where a host refuses it
    /// by name.
    fn engine_of_account(&self, name: &str, accounts: &[Account]) -> Engine {
        let engine = accounts.iter().find(|it| it.name == name).map(|it| it.engine);
        engine.filter(|it| self.other_engines.contains(it)).unwrap_or(self.engine)
    }

    fn models_of(&self, engine: Engine) -> impl Iterator<Item = &str> {
        self.models.iter().filter_map(move |listed| {
            let under = |it: Engine| Some((it, listed.strip_prefix(&format!("{it}/"))?));
            let marked =
                [Engine::ClaudeCode, Engine::Codex, self.engine].into_iter().find_map(under);
            let (owner, model) = marked.unwrap_or((self.engine, listed));
            (owner == engine).then_some(model)
        })
    }

    /// Lists each engine once, and refuses one that cannot share a tree.
    pub(crate) fn tidy_engines(&mut self) -> Result<(), Refusal> {
        let mut seen = vec![self.engine];
        self.other_engines.retain(|engine| {
            let is_new = !seen.contains(engine);
            seen.push(*engine);
            is_new
        });
        if !self.other_engines.is_empty() && !self.engines().all(Engine::is_hosted) {
            return Err(Refusal::invalid(
                "an external run shares no tree with another engine; mix claude-code and codex",
            ));
        }
        Ok(())
    }

    pub(crate) fn has_codex_alone(&self) -> bool {
        self.engines().eq([Engine::Codex])
    }

    pub(crate) fn allows_shell(&self) -> bool {
        self.delegation.rules(Verdict::Allow).iter().any(|rule| rule == SHELL)
    }

    /// Codex's commands have no network, and nobody could be asked about one.
    pub(crate) fn grant_default_shell(&mut self) -> Result<(), Refusal> {
        self.delegation = self.delegation.with_rules(Verdict::Allow, [SHELL.to_owned()])?;
        self.is_shell_default = true;
        Ok(())
    }

    /// Takes the default shell away beside another engine, and forgets one that the owner removed.
    pub(crate) fn review_default_shell(&mut self) {
        if !self.has_codex_alone() {
            self.delegation = self.delegation_for_any_engine();
        }
        self.is_shell_default &= self.allows_shell();
    }

    pub(crate) fn delegation_for_any_engine(&self) -> Delegation {
        match self.is_shell_default {
            // Fewer rules always load, and the empty delegation would allow nothing.
            true => self.delegation.without_rule(Verdict::Allow, SHELL).unwrap_or_default(),
            false => self.delegation.clone(),
        }
    }
}

//! Choosing the engine, account and model of a project's runs.

use kedalio_core::validate::{Field, check_name};
use kedalio_core::{Engine, EngineConfig, EngineSelector};

use crate::{Account, ApiRefusal, Project, Result};

impl Project {
    /// Its engines, the lead's first.
    pub fn engines(&self) -> impl Iterator<Item = Engine> {
        std::iter::once(self.engine).chain(self.other_engines.iter().copied())
    }

    /// The engine config of a new team's lead. If the project lists no account, the owner may name
    /// any engine. If it lists no model for that engine, the owner may name any model.
    pub fn lead_engine_config(
        &self,
        choice: EngineSelector<'_>,
        accounts: &[Account],
    ) -> Result<EngineConfig> {
        let of_account = choice.account.map(|name| self.engine_of_account(name, accounts));
        let engine = choice.engine.or(of_account).unwrap_or(self.engine);
        let mut widened = self.clone();
        if self.accounts.is_empty() && self.engines().all(|listed| listed != engine) {
            widened.other_engines.push(engine);
        }
        if let Some(model) = choice.model.filter(|_| self.models_of(engine).next().is_none()) {
            check_name(Field::ModelName, model)?;
            widened.models.push(format!("{engine}/{model}"));
        }
        let choice = EngineSelector { engine: Some(engine), ..choice };
        Ok(choice.select(&widened.engine_configs(accounts))?)
    }

    /// For each engine, every pairing of its accounts and models.
    pub(crate) fn engine_configs(&self, accounts: &[Account]) -> Vec<EngineConfig> {
        let mut configs = Vec::new();
        for engine in self.engines() {
            let mut models: Vec<_> = self.models_of(engine).map(Some).collect();
            if models.is_empty() {
                models.push(engine.info().default_model);
            }
            for account in self.accounts_of(engine, accounts) {
                let mut known = accounts.iter().filter(|known| known.engine == engine);
                // A host meters every account that it has, a subscription too.
                let metered = known.any(|known| Some(&known.name) == account.as_ref());
                for model in &models {
                    let (account, model) = (account.clone(), model.map(str::to_owned));
                    configs.push(EngineConfig { engine, account, model, metered });
                }
            }
        }
        configs
    }

    fn accounts_of(&self, engine: Engine, accounts: &[Account]) -> Vec<Option<String>> {
        if self.accounts.is_empty() {
            let usable = accounts.iter().filter(|account| account.engine == engine);
            let first = usable.min_by_key(|account| account.cleared < self.data_class);
            return vec![first.map(|account| account.name.clone())];
        }
        let is_its_own = |name: &&String| self.engine_of_account(name, accounts) == engine;
        self.accounts.iter().filter(is_its_own).cloned().map(Some).collect()
    }

    /// An account of none of the other engines is given to the lead's, so that a host can refuse it
    /// by name.
    fn engine_of_account(&self, name: &str, accounts: &[Account]) -> Engine {
        let engine = accounts.iter().find(|known| known.name == name).map(|known| known.engine);
        engine.filter(|engine| self.other_engines.contains(engine)).unwrap_or(self.engine)
    }

    fn models_of(&self, engine: Engine) -> impl Iterator<Item = &str> {
        self.models.iter().filter_map(move |listed| {
            let prefixed = |engine| Some((engine, listed.strip_prefix(&format!("{engine}/"))?));
            let named = Engine::hosted().chain([self.engine]).find_map(prefixed);
            let (its_engine, model) = named.unwrap_or((self.engine, listed));
            (its_engine == engine).then_some(model)
        })
    }

    /// Lists each engine once, and refuses one that cannot share a tree.
    pub(crate) fn normalize_engines(&mut self) -> Result<()> {
        let mut seen = vec![self.engine];
        self.other_engines.retain(|engine| {
            let is_new = !seen.contains(engine);
            seen.push(*engine);
            is_new
        });
        if !self.other_engines.is_empty() && !self.engines().all(Engine::is_hosted) {
            return Err(ApiRefusal::ExternalEngineMixed { engines: Engine::hosted().collect() });
        }
        Ok(())
    }
}

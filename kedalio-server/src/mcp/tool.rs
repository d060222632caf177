//! What every tool shares: its listing, the reading of its arguments, and its errors.

use std::sync::{Arc, LazyLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kedalio_api::connector::{Scope, check_no_secret, without_secrets};
use kedalio_api::notifications::shortened;
use kedalio_service::{Chat, Error};
use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::invalid;
use super::results::{Call, data};
use super::{assignments, projects, work};

const ERROR_BYTES_MAX: usize = 2_000;

pub(super) static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    [projects::tools(), work::tools(), assignments::tools()].into_iter().flatten().collect()
});

pub(super) type Outcome = Result<Value, Error>;

/// What a call does, from which a client decides whether to ask its user first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    Proposes,
    /// It sets agents to work, now or later.
    Starts,
    /// Another call undoes it.
    Switches,
    /// It ends or overwrites something.
    Replaces,
}

pub(super) struct Tool {
    /// Its name with a dot, such as `work.start`.
    name: &'static str,
    title: &'static str,
    effect: Effect,
    description: &'static str,
    schema: Arc<JsonObject>,
    run: Box<dyn Fn(Call, Value) -> BoxFuture<'static, Outcome> + Send + Sync>,
}

impl Tool {
    pub(super) fn new<Arguments, Running>(
        (name, title): (&'static str, &'static str),
        effect: Effect,
        run: fn(Call, Arguments) -> Running,
        description: &'static str,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema + Send + 'static,
        Running: Future<Output = Outcome> + Send + 'static,
    {
        let mut schema = schema_for_input::<Arguments>().expect("arguments are an object");
        // OpenAI's models refuse an object's schema without it.
        Arc::make_mut(&mut schema).entry("properties").or_insert(json!({}));
        let run = Box::new(move |call: Call, arguments: Value| {
            let arguments = serde_path_to_error::deserialize::<_, Arguments>(arguments);
            async move { run(call, arguments.map_err(invalid)?).await }.boxed()
        });
        Self { name, title, effect, description, schema, run }
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        name == self.name || name == self.listed_name()
    }

    /// Whether it is worth listing. The service is what refuses a call.
    pub(super) fn is_for(&self, scope: Scope) -> bool {
        scope == Scope::Work || matches!(self.effect, Effect::Reads | Effect::Proposes)
    }

    pub(super) fn listing(&self) -> model::Tool {
        // With no key, the same call starts anew once it no longer counts as a repeat.
        let annotations = ToolAnnotations::with_title(self.title)
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Replaces)
            .idempotent(!matches!(self.effect, Effect::Proposes | Effect::Starts))
            .open_world(self.effect == Effect::Starts);
        model::Tool::new(self.listed_name(), self.description, self.schema.clone())
            .with_title(self.title)
            .with_annotations(annotations)
    }

    /// A failure is a result too, so that the model reads it and can mend its call.
    pub(super) async fn call(&self, chat: Chat, arguments: JsonObject) -> CallToolResult {
        let result = match self.attempt(chat, arguments.into()).await {
            Ok(result) => result,
            Err(Error::Held { link, why, .. }) => json!({
                "state": "waits_for_owner",
                "note": "nothing has changed yet; the owner must confirm this at the link",
                "change": data(&why, ERROR_BYTES_MAX),
                "link": link,
            }),
            Err(error) => {
                return CallToolResult::error(vec![ContentBlock::text(explained(&error))]);
            }
        };
        CallToolResult::success(vec![ContentBlock::text(tidied(result).to_string())])
    }

    async fn attempt(&self, chat: Chat, arguments: Value) -> Outcome {
        check_no_secret(&arguments)?;
        (self.run)(Call::new(chat).await?, arguments).await
    }

    /// Claude hides all of a connector's tools if one has a dot in its name.
    fn listed_name(&self) -> String {
        self.name.replace('.', "_")
    }
}

fn explained(error: &Error) -> String {
    if error.kind().is_none() {
        tracing::error!("{error}");
    }
    let (code, message) = (error.code(), error.to_string());
    match error {
        // These quote the names of branches, and what git or a forge said.
        Error::Repository(_) | Error::Forge { .. } => {
            format!("{code}: {}", data(&message, ERROR_BYTES_MAX))
        }
        _ => format!("{code}: {}", shortened(&without_secrets(&message), ERROR_BYTES_MAX)),
    }
}

/// A result without its secrets and its null fields.
fn tidied(result: Value) -> Value {
    match result {
        Value::String(text) => without_secrets(&text).into(),
        Value::Array(items) => items.into_iter().map(tidied).collect(),
        Value::Object(fields) => {
            let fields = fields.into_iter().filter(|(_, field)| !field.is_null());
            fields.map(|(name, field)| (name, tidied(field))).collect()
        }
        other => other,
    }
}

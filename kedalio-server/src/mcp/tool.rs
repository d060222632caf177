//! One MCP tool: how it is listed, how its arguments are read, and how its errors are worded.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kedalio_api::connector::{Scope, check_no_secret, without_secrets};
use kedalio_core::truncate;
use kedalio_service::{Chat, Error};
use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::results::{ToolContext, untrusted};

const ERROR_LENGTH_MAX: usize = 2_000;

pub(super) type ToolResult = Result<Value, Error>;

/// Starts a tool, or says why its arguments cannot be read.
type Runner = dyn Fn(Chat, Value) -> Result<BoxFuture<'static, ToolResult>, String> + Send + Sync;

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
    run: Box<Runner>,
}

impl Tool {
    pub(super) fn new<Arguments, Running>(
        (name, title): (&'static str, &'static str),
        effect: Effect,
        run: fn(ToolContext, Arguments) -> Running,
        description: &'static str,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema + Send + 'static,
        Running: Future<Output = ToolResult> + Send + 'static,
    {
        let mut schema = schema_for_input::<Arguments>().expect("arguments are an object");
        // OpenAI's models refuse an object's schema without it.
        Arc::make_mut(&mut schema).entry("properties").or_insert(json!({}));
        let run = Box::new(move |chat, arguments| {
            let arguments = serde_path_to_error::deserialize::<_, Arguments>(arguments);
            let arguments = arguments.map_err(|error| error.to_string())?;
            Ok(async move { run(ToolContext::new(chat).await?, arguments).await }.boxed())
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
        // With no key, the same call takes effect again once the repeat window has passed.
        let annotations = ToolAnnotations::with_title(self.title)
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Replaces)
            .idempotent(!matches!(self.effect, Effect::Proposes | Effect::Starts))
            .open_world(self.effect == Effect::Starts);
        model::Tool::new(self.listed_name(), self.description, self.schema.clone())
            .with_title(self.title)
            .with_annotations(annotations)
    }

    /// A failure is a result too, so that the model reads it and can correct its call.
    pub(super) async fn call(&self, chat: Chat, arguments: JsonObject) -> CallToolResult {
        match self.attempt(chat, arguments.into()).await {
            Ok(result) => CallToolResult::success(vec![ContentBlock::text(result.to_string())]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
    }

    async fn attempt(&self, chat: Chat, arguments: Value) -> Result<Value, String> {
        check_no_secret(&arguments).map_err(|refusal| error_text(&refusal.into()))?;
        let running = (self.run)(chat, arguments).map_err(|why| coded("invalid", &why))?;
        let result = match running.await {
            Err(Error::ChangePending { link, why, .. }) => json!({
                "state": "waits_for_owner",
                "note": "nothing has changed yet; the owner must confirm this at the link",
                "change": untrusted(&why.to_string(), ERROR_LENGTH_MAX),
                "link": link,
            }),
            result => result.map_err(|error| error_text(&error))?,
        };
        Ok(without_secrets_or_nulls(result))
    }

    /// Claude hides all of a connector's tools if one has a dot in its name.
    fn listed_name(&self) -> String {
        self.name.replace('.', "_")
    }
}

fn error_text(error: &Error) -> String {
    if error.kind().is_none() {
        tracing::error!("{error}");
    }
    let (code, message) = (error.code(), error.to_string());
    // These quote the names of branches, and what git or a forge said.
    if code == "repository" || code.starts_with("forge") {
        return format!("{code}: {}", untrusted(&message, ERROR_LENGTH_MAX));
    }
    coded(code, &message)
}

fn coded(code: &str, message: &str) -> String {
    format!("{code}: {}", truncate(without_secrets(message).trim(), ERROR_LENGTH_MAX))
}

fn without_secrets_or_nulls(result: Value) -> Value {
    match result {
        Value::String(text) => without_secrets(&text).into(),
        Value::Array(items) => items.into_iter().map(without_secrets_or_nulls).collect(),
        Value::Object(fields) => {
            let fields = fields.into_iter().filter(|(_, field)| !field.is_null());
            fields.map(|(name, field)| (name, without_secrets_or_nulls(field))).collect()
        }
        other => other,
    }
}

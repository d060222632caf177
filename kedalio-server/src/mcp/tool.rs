//! One MCP tool: its listing, its arguments, and its results and errors with secrets removed.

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

use super::results::{PARAGRAPH_LENGTH, ToolContext, untrusted};
use crate::metrics::Endpoint;
use crate::observe::log_failure;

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
    pub(super) async fn call(
        &self,
        chat: Chat,
        endpoint: Option<Endpoint>,
        arguments: Value,
    ) -> CallToolResult {
        let result = match check_no_secret(&arguments).map(|()| (self.run)(chat, arguments)) {
            Ok(Ok(running)) => running.await,
            Ok(Err(why)) => return failure("invalid", &why),
            Err(refusal) => Err(refusal.into()),
        };
        let result = match result {
            Ok(result) => result,
            Err(Error::ChangePending { link, why, .. }) => json!({
                "state": "waits_for_owner",
                "note": "nothing has changed yet; the owner must confirm this at the link",
                "change": untrusted(&why.to_string(), PARAGRAPH_LENGTH),
                "link": link,
            }),
            Err(error) => {
                log_failure(endpoint.as_ref(), &error);
                return failure(error.code(), &error.to_string());
            }
        };
        let text = without_secrets_or_nulls(result).to_string();
        CallToolResult::success(vec![ContentBlock::text(text)])
    }

    /// Claude hides all of a connector's tools if one has a dot in its name.
    fn listed_name(&self) -> String {
        self.name.replace('.', "_")
    }
}

fn failure(code: &str, message: &str) -> CallToolResult {
    // These quote the names of branches, a repository's rules, and what git or a forge said.
    let message = if ["repository", "settings"].contains(&code) || code.starts_with("forge") {
        untrusted(message, PARAGRAPH_LENGTH).to_string()
    } else {
        truncate(without_secrets(message).trim(), PARAGRAPH_LENGTH).into_owned()
    };
    CallToolResult::error(vec![ContentBlock::text(format!("{code}: {message}"))])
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

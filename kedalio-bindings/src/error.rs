//! The core's errors, in the form that each language raises.

use std::fmt::Display;

use kedalio_core::{CallError, PolicyError, Refusal, RefusalKind};
use serde_json::{Value, json};

/// A result whose error a binding raises.
pub type Result<T> = std::result::Result<T, Error>;

/// An exception to raise.
#[derive(Debug, PartialEq)]
pub struct Error {
    /// Which one.
    pub class: ErrorClass,
    /// Its English.
    pub message: String,
    /// Its attributes, with the stable `code`.
    pub fields: Value,
}

/// The exceptions, which have the same names in both languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the packages describe them")]
pub enum ErrorClass {
    ArgumentType,
    Argument,
    Policy,
    Snapshot,
    Limit,
    Forbidden,
    NotFound,
    Conflict,
    Internal,
}

impl ErrorClass {
    /// Such as `ArgumentTypeError`.
    pub fn name(self) -> String {
        format!("{self:?}Error")
    }
}

impl Error {
    pub(crate) fn new(
        class: ErrorClass,
        code: &str,
        message: impl Display,
        mut fields: Value,
    ) -> Self {
        fields["code"] = code.into();
        Self { class, message: message.to_string(), fields }
    }

    /// An argument has the wrong type, or does not exist. `why` goes on from its name.
    pub fn bad_argument(argument: &str, why: impl Display) -> Self {
        let fields = json!({ "argument": argument });
        Self::new(ErrorClass::ArgumentType, "invalid", format!("`{argument}` {why}"), fields)
    }

    /// An argument has a value that makes no sense.
    pub fn bad_value(argument: &str, why: impl Display) -> Self {
        let fields = json!({ "argument": argument });
        Self::new(ErrorClass::Argument, "invalid", format!("`{argument}`: {why}"), fields)
    }

    /// A snapshot or a log is damaged.
    pub fn damaged(argument: &str, why: impl Display) -> Self {
        let message = format!("`{argument}` cannot be restored: {why}; use an undamaged copy");
        Self::new(ErrorClass::Snapshot, "damaged", message, json!({ "argument": argument }))
    }

    /// A settings file cannot be read.
    pub fn unreadable(path: &str, why: impl Display) -> Self {
        let hint = "name a readable file, saved as UTF-8";
        let message = format!("cannot read {path:?}: {why}; {hint}");
        Self::new(ErrorClass::Policy, "unreadable", message, json!({ "hint": hint, "path": path }))
    }

    /// Rules do not load.
    pub fn bad_rules(error: &PolicyError, path: Option<&str>) -> Self {
        let fields = json!({
            "hint": error.hint().to_string(),
            "path": path,
            "line": error.position().map(|at| at.line),
            "column": error.position().map(|at| at.column),
        });
        let file = path.map(|path| format!("in {path:?}, ")).unwrap_or_default();
        Self::new(ErrorClass::Policy, error.code(), format!("{file}{error}"), fields)
    }

    /// A call or its context cannot be judged.
    pub fn bad_call(error: &CallError, argument: &str) -> Self {
        let argument =
            if let CallError::RelativePath { field, .. } = error { field } else { argument };
        let fields = json!({ "argument": argument });
        Self::new(ErrorClass::Argument, error.code(), format!("`{argument}`: {error}"), fields)
    }

    /// A bug in Kedalio.
    pub fn internal(why: impl Display) -> Self {
        let message = format!("Kedalio has a bug: {why}; please report it");
        Self::new(ErrorClass::Internal, "internal", message, json!({}))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (class, fields) = match (&refusal, refusal.kind()) {
            (Refusal::Rules(error), _) => return Self::bad_rules(error, None),
            (Refusal::Call(error), _) => return Self::bad_call(error, "input"),
            (Refusal::LimitReached { limit, run, left }, _) => {
                (ErrorClass::Limit, json!({ "limit": limit, "run": run, "left": left.to_string() }))
            }
            (_, RefusalKind::Invalid) => (ErrorClass::Argument, json!({})),
            (_, RefusalKind::Unknown) => (ErrorClass::NotFound, json!({})),
            (_, RefusalKind::Forbidden) => (ErrorClass::Forbidden, json!({})),
            (_, RefusalKind::Conflict) => (ErrorClass::Conflict, json!({})),
        };
        Self::new(class, refusal.code(), &refusal, fields)
    }
}

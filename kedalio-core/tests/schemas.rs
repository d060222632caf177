//! Tests that the core's types describe their own limits in their OpenAPI schemas.
#![cfg(all(test, feature = "openapi"))]

use kedalio_core::assignment::{AssignmentId, Webhook};
use kedalio_core::limits::{AGENTS_MAX, DEPTH_MAX, NAME_BYTES_MAX, PUSHED_REFS_MAX};
use kedalio_core::metering::CostBound;
use kedalio_core::{BudgetSpec, CallLocation, DurationSpec, Request, RequestId, ToolCall, schema};
use serde_json::{Value, json};
use utoipa::ToSchema;

fn part<T: ToSchema>(pointer: &str) -> Value {
    json!(T::schema()).pointer(pointer).cloned().unwrap_or_default()
}

#[test]
fn a_text_type_has_its_pattern_and_its_published_name() {
    assert_eq!(part::<RequestId>("/pattern"), "^[a-z0-9]{1,64}-q[1-9][0-9]{0,8}$");
    assert_eq!(part::<AssignmentId>("/not"), json!({"const": "new"}));
    assert_eq!(part::<schema::Name>("/maxLength"), NAME_BYTES_MAX);
    assert_eq!(part::<DurationSpec>("/type"), "string");
    assert_eq!([DurationSpec::name(), Webhook::name()], ["Span", "Hook"]);
}

#[test]
fn a_field_has_its_limits_and_brings_the_schema_of_its_kind() {
    assert_eq!(part::<BudgetSpec>("/properties/depth/maximum"), DEPTH_MAX);
    assert_eq!(part::<BudgetSpec>("/properties/agents/maximum"), AGENTS_MAX);
    assert_eq!(part::<CallLocation>("/properties/pushes/maxItems"), PUSHED_REFS_MAX);
    assert_eq!(part::<CallLocation>("/properties/links/propertyNames/pattern"), "^/");
    assert_eq!(part::<Request>("/properties/due/format"), "date-time");
    assert_eq!(part::<Request>("/properties/due/type"), json!(["string", "null"]));
    assert_eq!(part::<CostBound>("/required"), json!(["input_tokens", "output_tokens"]));
    assert_eq!(part::<ToolCall>("/properties/input/type"), Value::Null);

    let mut components = Vec::new();
    ToolCall::schemas(&mut components);
    for name in ["Name", "AbsolutePath", "RefName", "CommitHash"] {
        assert!(components.iter().any(|(found, _)| found == name), "{name}");
    }
}

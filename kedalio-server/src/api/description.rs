//! The parts of the OpenAPI description that all calls share.

use kedalio_core::api::Problem;
use kedalio_core::{Actor, RequestState};
use utoipa::OpenApi as _;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Header, OpenApi, Ref, ResponseBuilder};

use crate::problem::MEDIA_TYPE;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Kedalio",
        description = "Teams of coding agents under one budget and one chain of delegations. \
            A body is JSON of at most 4 MiB. Repeating a `key` or `id` repeats the answer."
    ),
    components(schemas(Problem, Actor, RequestState)),
    security(("token" = []))
)]
struct Outline;

/// A status with which calls fail.
struct Trouble {
    status: &'static str,
    name: &'static str,
    meaning: &'static str,
    can_befall: fn(&Operation) -> bool,
}

const TROUBLES: [Trouble; 8] = [
    Trouble {
        status: "400",
        name: "Malformed",
        meaning: "The body is not a JSON object",
        can_befall: has_body,
    },
    Trouble {
        status: "401",
        name: "Unauthenticated",
        meaning: "The token is missing or unknown",
        can_befall: |_| true,
    },
    Trouble {
        status: "403",
        name: "Forbidden",
        meaning: "The token lacks the authority, or it takes the owner's passkey",
        can_befall: |_| true,
    },
    Trouble {
        status: "404",
        name: "NotFound",
        meaning: "Something that the call names is not there",
        can_befall: |_| true,
    },
    Trouble {
        status: "409",
        name: "Conflict",
        meaning: "A limit, a forge or the present state stands in the way",
        can_befall: |_| true,
    },
    Trouble {
        status: "413",
        name: "TooLarge",
        meaning: "The body is past 4 MiB",
        can_befall: has_body,
    },
    Trouble {
        status: "422",
        name: "Invalid",
        meaning: "A parameter, a field or a rule is wrong",
        can_befall: |call| has_body(call) || call.parameters.is_some(),
    },
    Trouble {
        status: "503",
        name: "Unavailable",
        meaning: "The database failed; try again, with the same key or id",
        can_befall: |_| true,
    },
];

fn has_body(call: &Operation) -> bool {
    call.request_body.is_some()
}

pub(super) fn outline() -> OpenApi {
    Outline::openapi()
}

/// Every call takes a bearer token, and can fail with a problem.
pub(super) fn completed(mut description: OpenApi) -> OpenApi {
    let components = description.components.get_or_insert_default();
    components
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for Trouble { status, name, meaning, .. } in TROUBLES {
        let problem = Content::new(Some(Ref::from_schema_name("Problem")));
        let mut answer = ResponseBuilder::new().description(meaning).content(MEDIA_TYPE, problem);
        if status == "401" {
            answer = answer.header("WWW-Authenticate", Header::default());
        }
        components.responses.insert(name.into(), answer.into());
    }
    for path in description.paths.paths.values_mut() {
        let calls =
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete];
        for call in calls.into_iter().flatten() {
            for Trouble { status, name, can_befall, .. } in TROUBLES {
                if can_befall(call) {
                    let answer = Ref::from_response_name(name).into();
                    call.responses.responses.insert(status.into(), answer);
                }
            }
        }
    }
    description
}

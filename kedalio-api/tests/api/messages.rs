//! Tests of the crate's typed messages: their codes, their remedies and their Italian.

use kedalio_api::connector::oauth::OAuthError;
use kedalio_api::pending_changes::Relaxation;
use kedalio_api::{ApiRefusal, Fleet, LintFix, RuleDraft};
use kedalio_core::time::Language;
use kedalio_core::{DataClass, Engine, EngineConfig, Governance, Refusal};
use kedalio_text::{Localizer, untranslated};
use serde_json::{from_value, json};

#[test]
fn every_message_has_its_italian() {
    assert_eq!(untranslated::<ApiRefusal>(), [""; 0]);
    assert_eq!(untranslated::<OAuthError>(), [""; 0]);
    assert_eq!(untranslated::<Relaxation>(), [""; 0]);
    assert_eq!(untranslated::<LintFix>(), [""; 0]);
}

#[test]
fn the_cores_refusals_keep_their_codes_and_gain_the_programs_remedies() {
    let price = ApiRefusal::from(Refusal::UnknownPrice { model: "tiny".into() });
    assert_eq!(price.code(), "unknown_price");
    assert!(price.to_string().ends_with("model, or save its price with `kedalio price add`"));

    let governance = Governance { data_class: DataClass::Confidential, ..Governance::default() };
    let config = EngineConfig { engine: Engine::Codex, ..EngineConfig::default() };
    let clearance = ApiRefusal::from(governance.check_clearance(&config).unwrap_err());
    assert_eq!(clearance.code(), "seat");
    assert!(clearance.to_string().ends_with("`kedalio account add --cleared confidential`"));

    let draft: RuleDraft = from_value(json!({"delegation": {"allow": ["Bash"]}})).unwrap();
    let fix = json!(draft.lint()[0])["fix"].to_string();
    assert!(fix.contains("`kedalio rules suggest`"), "{fix}");
}

#[test]
fn a_refusal_inside_another_is_translated_too() {
    let fleet = Fleet { hosts: Vec::new(), vault: Vec::new() };
    let refusal = fleet.check_supports(&EngineConfig::default(), Some("shed")).unwrap_err();
    assert_eq!(refusal.code(), "seat");
    let italian = Localizer { language: Language::It, ..Localizer::default() };
    assert_eq!(italian.message(&refusal), "non c’è un host «shed»; `kedalio hosts` li elenca");
}

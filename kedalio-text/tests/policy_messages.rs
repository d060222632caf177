//! Tests of the Italian for reasons, lint findings and errors in rules.

use kedalio_core::time::Language;
use kedalio_core::{
    Call, Chain, Context, Delegation, Hint, LintSource, PolicyError, Reason, ReasonKind, RuleFault,
    RuleLocation, RulesProblem, Warning, lint,
};
use kedalio_text::{Localizer, untranslated};
use serde_json::json;

fn italian() -> Localizer {
    Localizer { language: Language::It, ..Localizer::default() }
}

#[test]
fn every_variant_has_a_translation() {
    // It wraps `Uncertainty` and `CallError`.
    assert_eq!(untranslated::<ReasonKind>(), [""; 0]);
    assert_eq!(untranslated::<PolicyError>(), [""; 0]);
    assert_eq!(untranslated::<RulesProblem>(), [""; 0]);
    assert_eq!(untranslated::<RuleFault>(), [""; 0]);
    assert_eq!(untranslated::<RuleLocation>(), [""; 0]);
    assert_eq!(untranslated::<Hint>(), [""; 0]);
    assert_eq!(untranslated::<Warning>(), [""; 0]);
}

#[test]
fn a_reason_is_translated_with_its_fields() {
    let owners = serde_json::from_value(json!({"deny": ["Bash(dd:*)"]})).unwrap();
    let (chain, context) = (Chain::new([]).restricted_by(owners), Context::new("/work"));
    let reason = |command| chain.check(&Call::bash(command), &context).reasons().remove(0);
    let denied = |note: Option<&str>| {
        let (request, note) = ("t-q1".to_owned(), note.map(str::to_owned));
        Reason::new("make", ReasonKind::RecentlyDenied { request, note })
    };
    for (reason, expected) in [
        (reason("dd"), "corrisponde alla tua regola deny"),
        (reason("A=1 ls"), "nessuna regola permette di impostare A"),
        (reason("ls ("), "non è un comando di shell valido"),
        (denied(None), "è appena stata negata nella richiesta t-q1"),
        (denied(Some("no")), "è appena stata negata nella richiesta t-q1: no"),
    ] {
        assert_eq!(italian().message(&reason), expected);
    }
}

#[test]
fn a_reason_stored_without_a_kind_keeps_its_english() {
    let stored = json!({"part": "make", "level": 0, "rule": null, "text": "no rule covers this"});
    let reason: Reason = serde_json::from_value(stored).unwrap();
    assert_eq!(italian().message(&reason), "no rule covers this");
}

#[test]
fn errors_and_findings_are_translated_whole() {
    let error = Delegation::from_settings(r#"{"deny": ["Bash(a"]}"#).unwrap_err();
    assert_eq!(
        italian().message(&error),
        "la regola deny `Bash(a` non viene mai chiusa (riga 1, colonna 11); scrivi `Bash(a)`"
    );
    assert_eq!(
        italian().message(&Delegation::from_value(&json!(1)).unwrap_err()),
        r#"i permessi non sono un oggetto; scrivili come `{"allow": [], "deny": []}`"#
    );
    let text = r#"{"allow": ["Bash(a)", "Bash(a)"]}"#;
    let found = lint(&[LintSource { name: "settings.json", text, anchor: None }]).remove(0);
    assert_eq!(italian().message(&found.message), "la regola allow `Bash(a)` è già alla riga 1");
}

//! Fuzzes the loading of a settings file.

#![no_main]

use kedalio_fuzz::{is_readable, prints_and_parses_back};
use kedalio_policy::{Delegation, Verdict};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let loaded = Delegation::from_settings(text);
    match &loaded {
        Err(error) => {
            is_readable(&error.to_string());
            is_readable(&error.hint().to_string());
            let position = error.position().expect("an error in a file has a position");
            assert!((1..=text.split('\n').count()).contains(&position.line) && position.column > 0);
        }
        Ok(delegation) => {
            prints_and_parses_back(delegation);
            delegation.warnings().iter().for_each(|warning| is_readable(&warning.to_string()));
            delegation.restrictions();
        }
    }

    // Another parser says which texts are clean JSON, and which restrictive rules they contain.
    let Ok(value) = serde_json::from_str::<Value>(text) else { return };
    let saved = format!("\u{feff}// Rules\n{text}\n/* End */").replace('\n', "\r\n");
    assert_eq!(Delegation::from_settings(&saved).ok().as_ref(), loaded.as_ref().ok());
    let Ok(delegation) = loaded else { return };
    for list in [Verdict::Ask, Verdict::Serious, Verdict::Deny] {
        let written = [&value[list.as_str()], &value["permissions"][list.as_str()]];
        for rule in written.into_iter().filter_map(Value::as_array).flatten() {
            assert!(delegation.rules(list).iter().any(|own| rule == own), "{rule} is lost");
        }
    }
});

//! What every screen is held to, and its pictures.

use std::path::PathBuf;
use std::{env, fs};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::Browser;
use super::session::AXE;

pub(super) const PHONE: (u32, u32) = (390, 844);
const DESKTOP: (u32, u32) = (1280, 800);

const FAULTS: &str = r#"
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    const faults = violations
        .filter((it) => ["serious", "critical"].includes(it.impact))
        .flatMap((it) => it.nodes.map((node) => `${it.id}: ${node.html} ${node.failureSummary}`));
    const page = document.documentElement;
    if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
    if (page.textContent.includes("Unknown localization")) faults.push("a string is missing");
    return faults;
"#;

impl Browser {
    /// Holds the present screen to axe-core and to a phone's width, and checks that no script
    /// failed and the content policy refused nothing.
    ///
    /// With `KEDALIO_SCREENSHOTS` set to a folder, it does so at both sizes in both themes, and
    /// saves a picture of each under `name`.
    #[track_caller]
    pub(crate) fn review(&self, name: &str) {
        self.until("true");
        self.run(&fs::read_to_string(AXE).unwrap());
        match env::var_os("KEDALIO_SCREENSHOTS").map(PathBuf::from) {
            None => assert_eq!(self.run(FAULTS), json!([]), "{name}"),
            Some(folder) => {
                for (size, theme) in
                    [(DESKTOP, "dark"), (DESKTOP, "light"), (PHONE, "dark"), (PHONE, "light")]
                {
                    let file = format!("{name}-{}-{theme}.png", size.0);
                    fs::write(folder.join(&file), self.picture(size, theme)).unwrap();
                    assert_eq!(self.run(FAULTS), json!([]), "{file}");
                    self.look(size, theme);
                }
            }
        }
        let log = self.command("POST", "/se/log", json!({"type": "browser"}));
        // A refused form and a lost connection are logged too, and are no faults.
        let errors = log
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| entry["source"] == "javascript" || entry["source"] == "security");
        assert_eq!(Vec::from_iter(errors), [&Value::Null; 0], "{name}");
    }

    pub(super) fn look(&self, (width, height): (u32, u32), theme: &str) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        let features = json!([{"name": "prefers-color-scheme", "value": theme}]);
        self.devtools("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// The window grows to the whole page, so that its bars stand at the page's edges.
    fn picture(&self, (width, height): (u32, u32), theme: &str) -> Vec<u8> {
        self.look((width, height), theme);
        let whole = self.run("return document.documentElement.scrollHeight").as_u64().unwrap();
        self.look((width, whole.try_into().unwrap()), theme);
        let picture = self.command("GET", "/screenshot", Value::Null);
        BASE64_STANDARD.decode(picture.as_str().unwrap()).unwrap()
    }
}

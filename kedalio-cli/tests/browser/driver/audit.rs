//! The accessibility and layout checks for every screen, and optional screenshots.

use std::path::PathBuf;
use std::{env, fs};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::Browser;

pub(super) const PHONE: (u32, u32) = (390, 844);
const DESKTOP: (u32, u32) = (1280, 800);

const FIND_PROBLEMS: &str = r#"
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    const problems = violations
        .filter((found) => ["serious", "critical"].includes(found.impact))
        .flatMap((found) => found.nodes.map((node) => `${found.id}: ${node.html} ${node.failureSummary}`));
    const page = document.documentElement;
    if (page.scrollWidth > page.clientWidth) problems.push("the page scrolls sideways");
    if (page.textContent.includes("Unknown localization")) problems.push("a string is missing");
    return problems;
"#;

/// Puts the Italian page in place of this one for a while, if its address gives one.
const SHOW_ITALIAN: &str = r#"
    return fetch(location.href, { headers: { "Accept-Language": "it" } }).then(async (response) => {
        if (!response.ok || response.redirected) return false;
        const [english, focused] = [document.body, document.activeElement];
        if (english.querySelector(":popover-open")) return false;
        const italian = new DOMParser().parseFromString(await response.text(), "text/html");
        const opened = [...english.querySelectorAll("details")].map((it) => it.open);
        italian.querySelectorAll("details").forEach((it, at) => (it.open = opened[at]));
        document.body = italian.body;
        window.showEnglish = () => {
            document.body = english;
            focused.focus();
        };
        return true;
    }).catch(() => false)"#;

impl Browser {
    /// Checks the current screen with axe-core, and that it fits a phone's width, no script
    /// failed, and the content policy refused nothing.
    ///
    /// With `KEDALIO_SCREENSHOTS` set to a folder, it does so at both sizes in both themes, and
    /// saves a screenshot of each under `name`.
    #[track_caller]
    pub(crate) fn audit(&self, name: &str) {
        self.until("true");
        self.run(&fs::read_to_string(&self.session.axe).unwrap());
        match env::var_os("KEDALIO_SCREENSHOTS").map(PathBuf::from) {
            None => assert_eq!(self.run(FIND_PROBLEMS), json!([]), "{name}"),
            Some(folder) => {
                for (size, theme) in
                    [(DESKTOP, "dark"), (DESKTOP, "light"), (PHONE, "dark"), (PHONE, "light")]
                {
                    let file = format!("{name}-{}-{theme}.png", size.0);
                    fs::write(folder.join(&file), self.screenshot(size, theme)).unwrap();
                    assert_eq!(self.run(FIND_PROBLEMS), json!([]), "{file}");
                    self.emulate(size, theme);
                }
                if self.run(SHOW_ITALIAN) == true {
                    for (size, theme) in [(DESKTOP, "dark"), (PHONE, "light")] {
                        let file = format!("{name}-{}-italian.png", size.0);
                        fs::write(folder.join(file), self.screenshot(size, theme)).unwrap();
                        self.emulate(size, theme);
                    }
                    self.run("window.showEnglish()");
                }
            }
        }
        let log = self.command("POST", "/se/log", json!({"type": "browser"}));
        // A refused form and a lost connection are logged too, and are not errors.
        let sources = ["javascript", "security"].map(Value::from);
        let errors =
            log.as_array().unwrap().iter().filter(|entry| sources.contains(&entry["source"]));
        assert_eq!(Vec::from_iter(errors), [&Value::Null; 0], "{name}");
    }

    pub(super) fn emulate(&self, (width, height): (u32, u32), theme: &str) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        let features = json!([{"name": "prefers-color-scheme", "value": theme}]);
        self.devtools("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// The window grows to the whole page, so that its bars stand at the page's edges.
    fn screenshot(&self, (width, height): (u32, u32), theme: &str) -> Vec<u8> {
        self.emulate((width, height), theme);
        let whole = self.run("return document.documentElement.scrollHeight").as_u64().unwrap();
        self.emulate((width, whole.try_into().unwrap()), theme);
        let screenshot = self.command("GET", "/screenshot", Value::Null);
        BASE64_STANDARD.decode(screenshot.as_str().unwrap()).unwrap()
    }
}

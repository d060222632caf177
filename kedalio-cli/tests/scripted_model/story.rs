//! The built-in story, for any brief in any repository. It fits a new project's default rules.

use serde_json::json;

use super::{LEAD, Script, ScriptedModel};

pub(super) fn cast(model: &ScriptedModel) {
    let script = || Script::new().tokens(12_000, 600);
    let lead = script()
        .start("Write the greeting [greeter]", json!({}))
        .start("Write the farewell [closer]", json!({}))
        .until(2, " ended as ")
        .merge(0)
        .merge(1)
        .say("Two children wrote a greeting and a farewell in kedalio-demo/, and I merged both.");
    model.cast(LEAD, lead);

    for (role, name, line) in [("greeter", "greeting", "Hello"), ("closer", "farewell", "Goodbye")]
    {
        let file = format!("kedalio-demo/{name}.txt");
        let child = script()
            .write(&file, &format!("{line} from a scripted agent.\n"))
            .bash(&format!("git add {file} && git commit -m 'Add the {name}'"))
            .say(&format!("The {name} is in {file}."));
        model.cast(role, child);
    }
}

//! The default scripts: the lead starts two children and merges their work.
//!
//! They work with any brief in any repository, under a new project's default rules.

use serde_json::json;

use super::{LEAD, Script, ScriptedModel};

pub(super) fn install(model: &ScriptedModel) {
    let script = || Script::new().tokens(12_000, 600);
    let lead = script()
        .start("Write the greeting [greeter]", json!({}))
        .start("Write the farewell [closer]", json!({}))
        .until(2, " ended as ")
        .merge(0)
        .merge(1)
        .say("Two children wrote a greeting and a farewell in kedalio-demo/, and I merged both.");
    model.set_script(LEAD, lead);

    for (role, name, line) in [("greeter", "greeting", "Hello"), ("closer", "farewell", "Goodbye")]
    {
        let file = format!("kedalio-demo/{name}.txt");
        let child = script()
            .write(&file, &format!("{line} from a scripted agent.\n"))
            .bash(&format!("git add {file} && git commit -m 'Add the {name}'"))
            .say(&format!("The {name} is in {file}."));
        model.set_script(role, child);
    }
}

//! A pending change's title, the safeguards that it relaxes and the settings that it alters.

use kedalio_api::pending_changes::{ChangeTarget, Difference, Preview, Relaxation};
use kedalio_text::{Localizer, t};
use maud::{Markup, html};
use serde_json::{from_value, json};

use crate::labels::{data_class_name, engine_name, merge_method_name};
use crate::ui::{self, Page};

pub(super) fn details(page: &Page, preview: &Preview) -> Markup {
    let body = match &preview.target {
        ChangeTarget::Merge { repository, title, head, base, commit, method, .. } => {
            let branches = html! { (ui::code(head)) " → " (ui::code(base)) };
            ui::description_list([
                (t!(page, "change-pull"), Some(ui::text(title))),
                (t!(page, "change-repository"), Some(ui::code(repository))),
                (t!(page, "change-branches"), Some(branches)),
                (t!(page, "change-commit"), Some(ui::code(commit))),
                (t!(page, "change-method"), Some(html! { (merge_method_name(page, *method)) })),
            ])
        }
        _ if preview.differences.is_empty() => return html! {},
        _ => html! {
            @for Difference { setting, removed, added } in &preview.differences {
                @let [removed, added] = [removed, added].map(|values| value_names(page, setting, values));
                .difference { h3 { (setting_name(page, setting)) } (ui::replacement(&removed, &added)) }
            }
        },
    };
    html! { section { h2 { (t!(page, "change-what")) } .card.stack { (body) } } }
}

/// Switches and choices in words. Any other value is the owner's or a chat's text, and stays exact.
fn value_names(page: &Localizer, setting: &str, values: &[String]) -> Vec<String> {
    let is_switch = matches!(
        setting,
        "metered"
            | "is_sandboxed"
            | "is_shell_default"
            | "is_tmp_default"
            | "sandbox.is_network_open"
            | "sandbox.are_files_open"
    );
    let name = |value: &String| match (setting, value.as_str()) {
        (_, "true") if is_switch => Some(t!(page, "change-yes")),
        (_, "false") if is_switch => Some(t!(page, "change-no")),
        ("data_class" | "cleared", _) => {
            from_value(json!(value)).ok().map(|class| data_class_name(page, class))
        }
        ("engine" | "other_engines", _) => {
            value.parse().ok().map(|engine| engine_name(page, engine))
        }
        _ => None,
    };
    values.iter().map(|value| name(value).unwrap_or_else(|| value.clone())).collect()
}

fn list_name(locale: &Localizer, list: &str) -> String {
    match list {
        "allow" => t!(locale, "rules-list-allow"),
        "ask" => t!(locale, "rules-list-ask"),
        "serious" => t!(locale, "requests-serious"),
        "deny" => t!(locale, "rules-list-deny"),
        _ => list.to_owned(),
    }
}

/// A setting that has no name here is shown by its key, and never left out.
fn setting_name(locale: &Localizer, setting: &str) -> String {
    match setting.split_once('.').unwrap_or((setting, "")) {
        ("name", _) => t!(locale, "change-name"),
        ("repository", _) => t!(locale, "change-repository"),
        ("base_branch", _) => t!(locale, "change-base-branch"),
        ("is_shell_default", _) => t!(locale, "change-default-shell"),
        ("is_tmp_default", _) => t!(locale, "change-default-tmp"),
        ("defaults_version", _) => t!(locale, "change-defaults-version"),
        ("protected", _) => t!(locale, "change-protected"),
        ("forge", _) => t!(locale, "change-forge"),
        ("data_class", _) => t!(locale, "change-data-class"),
        ("engine", _) => t!(locale, "change-engine"),
        ("other_engines", _) => t!(locale, "projects-other-engines"),
        ("accounts", _) => t!(locale, "change-accounts"),
        ("models", _) => t!(locale, "change-models"),
        ("setup_command", _) => t!(locale, "change-setup-command"),
        ("setup_timeout", _) => t!(locale, "projects-setup-timeout"),
        ("sandbox", "is_network_open") => t!(locale, "change-network-open"),
        ("sandbox", "are_files_open") => t!(locale, "change-files-open"),
        ("sandbox", "local_services") => t!(locale, "sandbox-services"),
        ("sandbox", "limits.memory_mib") => t!(locale, "sandbox-memory") + " (MiB)",
        ("sandbox", "limits.processes") => t!(locale, "sandbox-processes"),
        ("sandbox", "limits.disk_mib") => t!(locale, "sandbox-disk") + " (MiB)",
        ("sandbox", setting) => match setting.strip_prefix("variables.") {
            Some(name) => t!(locale, "change-variable", name = name),
            None => t!(locale, "change-sandbox", setting = setting),
        },
        ("cleared", _) => t!(locale, "system-account-cleared"),
        ("daily", _) => t!(locale, "spend-daily") + " ($)",
        ("monthly", _) => t!(locale, "spend-monthly") + " ($)",
        ("metered", _) => t!(locale, "change-metered"),
        ("lost_after", _) => t!(locale, "change-lost-after"),
        ("is_sandboxed", _) => t!(locale, "system-sandbox"),
        ("delegation", list) => t!(locale, "change-delegation", list = list_name(locale, list)),
        ("rules", list) | (list @ ("ask" | "serious" | "deny"), _) => {
            t!(locale, "change-rules", list = list_name(locale, list))
        }
        _ => setting.to_owned(),
    }
}

pub(super) fn relaxation(page: &Page, relaxation: &Relaxation) -> Markup {
    let (sentence, what) = match relaxation {
        Relaxation::SeriousRuleRemoved { rule } => (t!(page, "change-drops-rule"), Some(rule)),
        Relaxation::BranchUnprotected { branch } => (t!(page, "change-unprotects"), Some(branch)),
        Relaxation::DefaultBranchUnprotected => (t!(page, "change-unprotects-default"), None),
        Relaxation::ProtectedMerge { branch } => (t!(page, "change-merges"), Some(branch)),
        Relaxation::RepositoryChanged { repository } => {
            (t!(page, "change-moves"), Some(repository))
        }
        Relaxation::DataClassLowered { from, to } => {
            let (from, to) = (data_class_name(page, *from), data_class_name(page, *to));
            (t!(page, "change-lowers", from = from, to = to), None)
        }
        Relaxation::ClearanceRaised { to } => {
            (t!(page, "change-clears", to = data_class_name(page, *to)), None)
        }
        Relaxation::CheckChanged { command } => (t!(page, "change-check"), Some(command)),
        Relaxation::ProviderChanged { url } => (t!(page, "change-provider"), Some(url)),
        Relaxation::CheckRemoved => (t!(page, "change-check-removed"), None),
        Relaxation::SetupChanged { command } => (t!(page, "change-setup"), Some(command)),
        Relaxation::SandboxOff => (t!(page, "change-sandbox-off"), None),
        Relaxation::NetworkOpened => (t!(page, "change-opens-network"), None),
        Relaxation::FilesOpened => (t!(page, "change-opens-files"), None),
        Relaxation::LocalServiceAdded { service } => {
            (t!(page, "change-adds-service"), Some(service))
        }
        Relaxation::RegistryAdded { url } => (t!(page, "change-adds-registry"), Some(url)),
        Relaxation::VariableSet { name } => (t!(page, "change-sets-variable"), Some(name)),
        Relaxation::SecretSet { name } => (t!(page, "change-sets-secret"), Some(name)),
        Relaxation::McpServerSet { name } => (t!(page, "change-sets-mcp-server"), Some(name)),
        Relaxation::SandboxWidened { rule } => (t!(page, "change-widens-sandbox"), Some(rule)),
        Relaxation::ProjectRemoved => (t!(page, "change-removes-project"), None),
        Relaxation::CapRaised => (t!(page, "spend-change-raises"), None),
        Relaxation::HostAdded => (t!(page, "change-adds-host"), None),
        Relaxation::PasskeyAdded => (t!(page, "change-adds-passkey"), None),
        Relaxation::PasskeyRemoved => (t!(page, "change-removes-passkey"), None),
        Relaxation::Allowed { rule } => (t!(page, "change-allows"), Some(rule)),
        Relaxation::ExceptionMade { rule, .. } => (t!(page, "change-exception"), Some(rule)),
        Relaxation::RestrictionRemoved { rule } => (t!(page, "change-drops-limit"), Some(rule)),
    };
    html! { (sentence) @if let Some(what) = what { " " (ui::code(what)) } }
}

pub(super) fn title(page: &Page, target: &ChangeTarget) -> String {
    match target {
        ChangeTarget::NewProject { project } => t!(page, "change-of-new-project", name = project),
        ChangeTarget::Project { project } => t!(page, "change-of-project", name = project),
        ChangeTarget::RemovedProject { project } => t!(page, "change-of-removal", name = project),
        ChangeTarget::Caps { project } => crate::spend::caps_title(page, project.as_deref()),
        ChangeTarget::Rules => t!(page, "change-of-rules"),
        ChangeTarget::Merge { project, number, .. } => {
            t!(page, "change-of-merge", name = project, number = number.to_string())
        }
        ChangeTarget::Account { account } => t!(page, "change-of-account", name = account),
        ChangeTarget::Host { host } => t!(page, "change-of-host", name = host),
        ChangeTarget::Passkey { name } => t!(page, "change-of-passkey", name = name),
    }
}

#[cfg(test)]
mod tests {
    use kedalio_api::{Account, HostSettings, Project};

    use super::*;

    #[test]
    fn switches_and_choices_are_words_and_other_values_stay_exact() {
        for (setting, value, shown) in [
            ("metered", "true", "Yes"),
            ("sandbox.is_network_open", "false", "No"),
            ("engine", "claude-code", "Claude Code"),
            ("sandbox.variables.is_debug", "true", "true"),
        ] {
            assert_eq!(value_names(&Localizer::default(), setting, &[value.into()]), [shown]);
        }
        let italian = Localizer { language: "it".parse().unwrap(), ..Localizer::default() };
        assert_ne!(value_names(&italian, "cleared", &["confidential".into()]), ["confidential"]);
    }

    #[test]
    fn every_setting_of_a_project_an_account_and_a_host_has_a_name() {
        let project = Project::new(from_value(json!({"name": "a", "repository": "/a"})).unwrap());
        let account: Account =
            from_value(json!({"name": "a", "engine": "codex", "metered": true})).unwrap();
        let all = [json!(project.unwrap()), json!(account), json!(HostSettings::default())];
        let keys = all.iter().flat_map(|settings| settings.as_object().unwrap().keys());
        let unnamed = keys.filter(|key| setting_name(&Localizer::default(), key) == **key);
        // A preview leaves this one out, since it is a fact about the repository.
        assert_eq!(Vec::from_iter(unnamed), ["default_branch"]);
    }
}

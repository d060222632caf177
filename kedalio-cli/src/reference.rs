//! A test that the command line's reference page is what clap's definitions generate.

use clap::{Arg, ArgAction, Command, CommandFactory};
use kedalio_testkit::reference::{check, in_code, one_line, sentences, table};

use crate::commands::Cli;

#[test]
fn the_reference_of_the_command_line_is_current() {
    check("cli.md", "Command line reference", &page(Cli::command()));
}

fn page(program: Command) -> String {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let index = subcommands(&program).map(|command| {
        let name = command.get_name();
        [format!("[`{name}`](#kedalio-{name})"), about(command)]
    });
    let sections = subcommands(&program).map(|command| section(command, &program, 2));
    format!(
        "[The command line](../cli.md) explains how these work. A command's options for output \
         and data also apply to the commands under it.\n\n{}{}",
        table(["Command", "Does"], index),
        sections.collect::<String>()
    )
}

fn section(command: &Command, parent: &Command, depth: usize) -> String {
    let is_inherited = |argument: &Arg| {
        argument.is_global_set() && parent.get_arguments().any(|other| other == argument)
    };
    let arguments = command.get_arguments().filter(|argument| {
        !argument.is_hide_set()
            && !is_inherited(argument)
            && !matches!(argument.get_action(), ArgAction::Help)
    });
    let usage = command.clone().render_usage().to_string();
    let usage: Vec<_> = usage.trim_start_matches("Usage:").lines().map(one_line).collect();
    format!(
        "{} {}\n\n{}\n\n```\n{}\n```\n\n{}{}",
        "#".repeat(depth),
        command.get_bin_name().unwrap(),
        about(command),
        usage.join("\n"),
        table(
            ["Argument", "Meaning"],
            arguments.map(|argument| [format!("`{argument}`"), meaning(argument)])
        ),
        subcommands(command).map(|child| section(child, command, depth + 1)).collect::<String>()
    )
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|child| !child.is_hide_set())
}

fn about(command: &Command) -> String {
    let about = command.get_long_about().or(command.get_about());
    sentences(about.expect("every command says what it does").to_string().split("\n\n"))
}

fn meaning(argument: &Arg) -> String {
    let help = argument.get_long_help().or(argument.get_help());
    let help = help.map(ToString::to_string).unwrap_or_default();
    let mut parts: Vec<_> = help.split("\n\n").map(str::to_owned).collect();
    if argument.get_action().takes_values() {
        let (values, defaults) = (argument.get_possible_values(), argument.get_default_values());
        if !values.is_empty() {
            parts.push(format!("One of {}", in_code(values.iter().map(|value| value.get_name()))));
        }
        if !defaults.is_empty() {
            let defaults = in_code(defaults.iter().map(|value| value.to_string_lossy()));
            parts.push(format!("By default {defaults}"));
        }
    }
    parts.extend(argument.get_env().map(|name| format!("Also read from `{}`", name.display())));
    sentences(parts)
}

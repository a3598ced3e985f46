//! The commands and their help.

use std::env;

use cachecurve::present::{Export, Lang};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

const EXAMPLES: &str = "  cachecurve plan 'model=anthropic/claude-sonnet-5-6&prefix=8k&rate=6/h'
  cachecurve export memo.md 'prefix=8k&rate=6/h&title=Support+bot' > memo.md
  cachecurve audit ~/.claude/projects --by project
  cachecurve replay --sample
  cachecurve prices sonnet";

pub fn shell_lang() -> Lang {
    let set = |name| env::var(name).ok().filter(|locale| !locale.is_empty());
    Lang::of_locale(&["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set).unwrap_or_default())
}

/// The language of the help, which is needed before the arguments are parsed.
pub fn words() -> Lang {
    let line =
        env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect::<Vec<_>>().join("=");
    line.split_once("=--lang=")
        .map_or_else(shell_lang, |(_, rest)| Lang::of_locale(rest.split('=').next().unwrap_or_default()))
}

pub fn one_of<T: Copy + Send + Sync + 'static>(
    options: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    let value = |name: String| options.iter().find(|option| option.0 == name).unwrap_or(&options[0]).1;
    PossibleValuesParser::new(options.iter().map(|option| option.0)).map(value)
}

#[derive(Parser)]
#[command(version, about = words().help_about(), after_help = format!("{}:\n{EXAMPLES}", words().help_examples()))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[arg(long, global = true, help = words().help_json())]
    pub json: bool,
    #[arg(long, global = true, value_parser = one_of(&Lang::NAMES), help = words().help_lang())]
    pub lang: Option<Lang>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(about = words().help_plan())]
    Plan {
        #[arg(help = words().help_link())]
        link: String,
        #[arg(long, help = words().help_working())]
        working: bool,
    },
    #[command(about = words().help_compare())]
    Compare {
        #[arg(help = words().help_link())]
        link: String,
    },
    #[command(about = words().help_export())]
    Export {
        #[arg(value_parser = one_of(&Export::ALL), help = words().help_export_file())]
        file: Export,
        #[arg(help = words().help_link())]
        link: String,
    },
    #[command(about = words().help_audit())]
    Audit(Box<crate::audit::AuditOptions>),
    #[command(about = words().help_replay())]
    Replay(Box<crate::replay::ReplayArguments>),
    #[command(about = words().help_fit())]
    Fit(Box<crate::replay::FitArguments>),
    #[command(about = words().help_changes())]
    Changes(Box<crate::replay::ChangesArguments>),
    #[command(about = words().help_inspect())]
    Inspect(Box<crate::inspect::InspectArguments>),
    #[command(about = words().help_probe())]
    Probe(Box<crate::probe::ProbeArguments>),
    #[command(about = words().help_prices())]
    Prices {
        #[arg(help = words().help_search())]
        search: Vec<String>,
        #[arg(long, value_name = "DATE", help = words().help_table())]
        table: Option<String>,
    },
}

/// Puts clap's own headings and flags into the user's language.
fn translated(command: clap::Command, lang: Lang) -> clap::Command {
    let heading = |argument: Arg| {
        let title = if argument.is_positional() { lang.help_arguments() } else { lang.help_options() };
        argument.help_heading(title)
    };
    command
        .disable_help_flag(true)
        .arg(Arg::new("help").short('h').long("help").action(ArgAction::Help).help(lang.help_help()))
        .help_template(format!("{{about}}\n\n{}: {{usage}}\n\n{{all-args}}{{after-help}}", lang.help_usage()))
        .subcommand_help_heading(lang.help_commands())
        .mut_args(heading)
        .mut_subcommands(|command| translated(command, lang))
}

pub fn definition() -> clap::Command {
    let version = Arg::new("version")
        .short('V')
        .long("version")
        .action(ArgAction::Version)
        .help(words().help_version());
    translated(Arguments::command().disable_version_flag(true).arg(version), words())
}

pub fn parse() -> Arguments {
    Arguments::from_arg_matches(&definition().get_matches()).unwrap_or_else(|error| error.exit())
}

//! The `cachecurve` command.

mod arguments;
mod output;
mod plan;

use std::io::{self, Write};
use std::process::ExitCode;

use arguments::{Arguments, Command};
use output::Style;

/// One line for each thing that is wrong with the input.
type Refusal = Vec<String>;

fn main() -> ExitCode {
    let Arguments { command, json, lang } = arguments::parse();
    let style = Style { json, lang };
    let result = match command {
        Command::Plan { link, working } => plan::plan(&link, working, style),
        Command::Compare { link } => plan::compare(&link, style),
        Command::Export { file, link } => plan::export(&link, file, style),
        Command::Prices { search, table } => plan::prices(&search.join(" "), table, style),
    };
    let refusal = match result.map(|text| writeln!(io::stdout(), "{}", text.trim_end_matches('\n'))) {
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => vec![error.to_string()],
        Ok(_) => return ExitCode::SUCCESS,
        Err(refusal) => refusal,
    };
    for line in refusal {
        eprintln!("cachecurve: {line}");
    }
    ExitCode::from(2)
}

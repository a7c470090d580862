//! Shell completions and the man page, both made from the argument parser.

use super::command_line::CommandLine;
use super::errors::{ExitStatus, status};
use clap::CommandFactory;
use std::io::{self, Write};

pub fn completions(shell: clap_complete::Shell) -> ExitStatus {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "pathforth", &mut script);
    status(io::stdout().write_all(&script))
}

pub fn page() -> ExitStatus {
    status(write_page(&mut io::stdout()))
}

/// One page holds the subcommands too, so that there is only one file to install.
fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let mut command = CommandLine::command();
    command.build();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let (page, mut text) = (clap_mangen::Man::new(subcommand.clone()), Vec::new());
        page.render_synopsis_section(&mut text)?;
        page.render_description_section(&mut text)?;
        page.render_options_section(&mut text)?;
        writeln!(out, ".SH \"PATHFORTH {}\"", subcommand.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    Ok(())
}

//! `faceflux sweep`: one run for each combination of some keys' values, on one set-up.

use std::fs;
use std::sync::Arc;
use std::time::Instant;

use crate::output::{CHECKPOINT, Start, Summary, SweepTable};
use crate::solver::{Checkpoint, Options, Problem, Solver};
use crate::{Error, InputError, Result};
use clap::Args;

use super::arguments::{CaseArguments, load};
use super::solve::Solving;
use super::{Exit, ranks, say, tell};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    case: CaseArguments,
    /// A key and its values, such as freestream.alpha=0,2,4. With several, every combination is run
    #[arg(long, value_name = "KEY=A,B,C", required = true)]
    vary: Vec<String>,
    /// Start each point afresh, and not from an earlier one
    #[arg(long)]
    cold: bool,
    #[command(flatten)]
    solving: Solving,
}

/// What one point hands to the next.
struct Sweep<'a> {
    arguments: &'a Arguments,
    options: Options,
    /// For `SweepTable::create`, which waits until some point is known to be good input.
    keys: &'a [&'a str],
    folders: &'a [String],
    /// On the first rank.
    table: Option<SweepTable>,
    problem: Option<Arc<Problem>>,
    solver: Option<Solver>,
    last_good: Option<Checkpoint>,
    /// The first good point of the line along the last key. The next line starts from it.
    line_start: Option<Checkpoint>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let (solving, (keys, points)) = (&arguments.solving, combinations(&arguments.vary)?);
    let folders: Vec<_> = (1..).zip(&points).map(|(place, values)| folder_name(place, values)).collect();
    solving.placement.machine.start_threads()?;
    let options = solving.placement.options()?;
    let (table, problem, solver, last_good, line_start) = Default::default();
    let mut sweep = Sweep {
        arguments: &arguments,
        options,
        keys: &keys,
        folders: &folders,
        table,
        problem,
        solver,
        last_good,
        line_start,
    };
    let (mut worst, mut unwritten, mut last_error) = (Exit::Success, Vec::new(), String::new());
    for (index, (values, folder)) in points.iter().zip(&folders).enumerate() {
        let settings: Vec<_> = keys.iter().zip(values).map(|(key, value)| format!("{key}={value}")).collect();
        if !solving.quiet {
            say(format!("point {} of {}: {}", index + 1, points.len(), settings.join(", ").replace('=', " = ")));
        }
        if index > 0 && values[..keys.len() - 1] != points[index - 1][..keys.len() - 1] {
            sweep.last_good = sweep.line_start.take();
        }
        let is_new_value = keys.len() == 1 && points[..index].last() != Some(values);
        let (outcome, exit) = match sweep.solve(&settings, folder).map_err(|error| blame_vary(error, &settings)) {
            Ok((summary, exit)) => (Ok(summary), exit),
            // The same error for two values, before any point has run, is the case's and not a value's.
            Err(error) if sweep.problem.is_none() && is_new_value && error.to_string() == last_error => {
                return Ok(worst);
            }
            Err(error @ Error::Output { .. }) if sweep.problem.is_none() => return Err(error),
            Err(error) => {
                let is_new = std::mem::replace(&mut last_error, error.to_string()) != error.to_string();
                let exit = if is_new || sweep.problem.is_some() { Exit::after(&error) } else { Exit::of(&error) };
                (Err(if matches!(error, Error::Input(_)) { "bad_input" } else { "failed" }), exit)
            }
        };
        // Bad input alone leaves an earlier sweep as it is.
        unwritten.push((values, folder, outcome));
        if let Some(table) = &mut sweep.table {
            unwritten
                .drain(..)
                .try_for_each(|(values, folder, it)| table.add(values, folder, it.as_ref().map_err(|word| *word)))?;
        }
        if worst == Exit::Success || (exit != Exit::Success && (exit as u8) < worst as u8) {
            worst = exit;
        }
        if ranks().any(solving.is_interrupted())? {
            return Ok(Exit::Interrupted);
        }
    }
    if !solving.quiet && sweep.problem.is_some() {
        let file = |name| solving.out.join(name);
        say(format!("the table is {}, and the report {}", file("sweep.csv").display(), file("sweep.html").display()));
    }
    Ok(worst)
}

impl Sweep<'_> {
    /// What is handed on changes only once a part has gone well on all ranks, so that they stay alike.
    fn solve(&mut self, settings: &[String], folder: &str) -> Result<(Summary, Exit)> {
        let (begun, Arguments { case, solving, cold, .. }) = (Instant::now(), self.arguments);
        let earlier = self.problem.as_deref();
        let problem = ranks().together(|| load(case.read(settings)?, &self.options, &solving.out, earlier))?;
        if self.problem.is_none() {
            ranks().together(|| self.open_table())?;
        }
        self.problem = Some(problem.clone());
        let (folder, hands_on) = (solving.out.join(folder), !cold && !problem.case().march().is_unsteady());
        let mut start = self.last_good.take().filter(|_| hands_on);
        let outcome = (|| loop {
            let mut solver = ranks().together(|| match self.solver.take() {
                Some(solver) => solver.switch_to(problem.clone(), &self.options),
                None => Solver::new(problem.clone(), &self.options),
            })?;
            let is_warm = start.as_ref().is_some_and(|checkpoint| self.start_warm(&mut solver, checkpoint));
            let (summary, exit) = ranks()
                .together(|| solving.solve(&mut solver, &self.options, &folder, Start::New, begun, Vec::new()))?;
            let end =
                (hands_on && exit == Exit::Success).then(|| ranks().together(|| solver.sync("results")?.checkpoint()));
            let end = end.transpose()?;
            self.solver = Some(solver);
            let is_good =
                end.as_ref().map_or(Ok(false), |it| ranks().together(|| it.is_stalled(&problem)).map(|it| !it))?;
            if is_good || !is_warm || exit == Exit::Interrupted {
                return Ok((summary, exit, end));
            }
            self.note("this point starts again from cold, since the warm start may have led it astray");
            start = None;
            _ = ranks().is_first().then(|| fs::remove_file(folder.join(CHECKPOINT)));
        })();
        let (outcome, end) = match outcome {
            Ok((summary, exit, end)) => (Ok((summary, exit)), end),
            Err(error) => (Err(error), None),
        };
        if self.line_start.is_none() && self.keys.len() > 1 {
            self.line_start = end.clone();
        }
        self.last_good = end.or(start);
        outcome
    }

    fn open_table(&mut self) -> Result<()> {
        if ranks().is_first() {
            let mut warnings = Vec::new();
            self.table = Some(SweepTable::create(&self.arguments.solving.out, self.keys, self.folders, &mut warnings)?);
            warnings.into_iter().for_each(|warning| tell("warning", warning));
        }
        Ok(())
    }

    /// Whether it did. A checkpoint that does not fit leaves the solver as it was.
    fn start_warm(&self, solver: &mut Solver, checkpoint: &Checkpoint) -> bool {
        let objection = ranks().together(|| match checkpoint.objection_to(solver.problem())? {
            None => solver.start_from(checkpoint).map(|()| None),
            objection => Ok(objection),
        });
        let objection = objection.unwrap_or_else(|error| error.to_string().lines().next().map(str::to_owned));
        objection.inspect(|reason| self.note(&format!("this point starts cold, since {reason}"))).is_none()
    }

    fn note(&self, line: &str) {
        if !self.arguments.solving.quiet {
            say(line);
        }
    }
}

/// A point's `settings` reach the case as those of --set do, but the user gave them with --vary.
fn blame_vary(mut error: Error, settings: &[String]) -> Error {
    if let Error::Input(InputError { message, .. }) = &mut error
        && settings.iter().any(|setting| message.starts_with(&format!("--set {setting}:")))
    {
        message.replace_range(.."--set".len(), "--vary");
    }
    error
}

/// The keys, and each point's values. The last key changes fastest.
fn combinations(lists: &[String]) -> Result<(Vec<&str>, Vec<Vec<&str>>)> {
    let (mut keys, mut points) = (Vec::new(), vec![Vec::new()]);
    for (key, values) in lists.iter().map(|list| split(list)).collect::<Result<Vec<_>>>()? {
        if keys.contains(&key) {
            let error = InputError::new(format!("--vary names `{key}` twice"));
            return Err(error.with_help("give all its values in one list").into());
        }
        keys.push(key);
        points = points.iter().flat_map(|point| values.iter().map(|&value| [&point[..], &[value]].concat())).collect();
    }
    Ok((keys, points))
}

/// The key and its values. A comma inside brackets or quotes belongs to its value.
fn split(vary: &str) -> Result<(&str, Vec<&str>)> {
    let (key, list) = vary.split_once('=').unwrap_or_default();
    let (mut depth, mut quote) = (0, None);
    let is_break = |letter: char| {
        match (letter, quote) {
            ('"' | '\'', None) => quote = Some(letter),
            (_, Some(open)) => quote = quote.filter(|_| letter != open),
            ('[' | '{', _) => depth += 1,
            (']' | '}', _) => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && quote.is_none()
    };
    let values: Vec<_> = list.split(is_break).map(str::trim).filter(|value| !value.is_empty()).collect();
    if key.trim().is_empty() || values.is_empty() {
        let error = InputError::new(format!("--vary {vary} is not of the form KEY=A,B,C"));
        return Err(error.with_help("write it like `--vary freestream.alpha=0,2,4`").into());
    }
    Ok((key.trim(), values))
}

/// The place comes first, since a value may come twice.
fn folder_name(place: usize, values: &[&str]) -> String {
    let plain = values.join("_").replace(|it: char| !it.is_ascii_alphanumeric() && !"+-.".contains(it), "_");
    format!("{place:02}_{}", &plain[..plain.len().min(40)])
}

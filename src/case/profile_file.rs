//! Writes the CSV tables that a case names into the case itself, so that a checkpoint needs no other file.

use std::path::Path;

use super::profile::COORDINATES;
use super::{Checked, Node, hint};
use crate::InputError;

const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];

/// Replaces each `{ file, column, along }` within a boundary by `{ along, points }`.
pub(super) fn embed_tables(root: &mut Node, folder: &Path) -> Checked<()> {
    let tables = root.children_mut().iter_mut().filter(|it| it.name == "boundary").flat_map(Node::children_mut);
    tables.flat_map(Node::children_mut).try_for_each(|entry| embed(entry, folder))
}

fn embed(node: &mut Node, folder: &Path) -> Checked<()> {
    let Some(file) = node.get("file") else {
        return node.children_mut().iter_mut().try_for_each(|child| embed(child, folder));
    };
    node.exclude(&["file", "points"], "keep one: each gives the table")?;
    let path = folder.join(file.text()?);
    let bytes = std::fs::read(&path).map_err(|reason| {
        file.error(format!("cannot read {}: {reason}", path.display()))
            .with_help("a path in a case starts from the case file's folder")
    })?;
    let column = node.read("column", Node::text)?.unwrap_or(&node.name);
    let (along, points) = read_columns(&String::from_utf8_lossy(&bytes), node.read("along", Node::text)?, column)
        .map_err(|error| error.in_file(&path))?;
    node.set_toml(&format!("{{ along = {along:?}, points = {points:?} }}"));
    Ok(())
}

/// A column's name as it is compared: a coordinate may say that it is in metres.
fn plain(name: &str) -> String {
    let name = name.trim_matches(['"', '#', ' ']).to_lowercase();
    let bare = name.trim_end_matches("[m]").trim_end_matches("(m)").trim_end();
    if bare == "radius" { "r".into() } else { bare.into() }
}

/// Without `along`, the coordinate is the one column that is named like one.
fn read_columns(text: &str, along: Option<&str>, column: &str) -> Checked<(String, Vec<[f64; 2]>)> {
    let mut reader = csv::ReaderBuilder::new();
    let rows =
        reader.has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes()).into_records();
    let mut rows = rows.collect::<Result<Vec<_>, _>>().map_err(|error| InputError::new(error.to_string()))?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    // A spreadsheet's errors, such as #N/A, are no comments.
    let is_comment = |row: &csv::StringRecord| {
        row[0].starts_with('#') && !SPREADSHEET_ERRORS.iter().any(|it| row[0].starts_with(it))
    };
    let first = rows.iter().position(|row| !is_comment(row)).unwrap_or(0);
    // NumPy writes the names as the last comment.
    let has_no_names = rows.get(first).is_some_and(|row| row[0].parse::<f64>().is_ok());
    let mut rows = rows.iter().skip(first.saturating_sub(has_no_names.into()));
    let header: Vec<_> = rows.next().into_iter().flatten().map(plain).collect();
    let (rows, along) = (rows.filter(|row| !is_comment(row)), along.map(plain));
    let names: Vec<_> = header.iter().map(String::as_str).collect();

    let coordinates: Vec<_> = COORDINATES.into_iter().filter(|name| names.contains(name)).collect();
    let along = match (along.as_deref(), &coordinates[..]) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => {
            return Err(InputError::new("the table has no column `x`, `y`, `z` or `r`")
                .with_help(format!("start it with a line of names, parted by commas, like `r,{column}`")));
        }
        _ => {
            return Err(InputError::new(format!("the table could run along any of {}", coordinates.join(", ")))
                .with_help(format!("choose one in the case, like `along = {:?}`", coordinates[0])));
        }
    };
    let place = |name: &str| match (0..names.len()).filter(|&it| names[it] == plain(name)).collect::<Vec<_>>()[..] {
        [place] => Ok(place),
        [] => Err(InputError::new(format!("the table has no column `{name}`")).with_help(hint::choose(
            name,
            "name one with `column`: it has",
            &names,
        ))),
        _ => Err(InputError::new(format!("the table has several columns `{name}`")).with_help("keep one")),
    };
    let places = [place(along)?, place(column)?];
    let point = |row: &csv::StringRecord| {
        let fault = |text: String| InputError::new(text).at_line(row.position().map_or(1, |it| it.line() as usize));
        if row.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            return Err(fault(format!("this row has {} values, under {} names", row.len(), names.len()))
                .with_help("write numbers with a decimal point, and with no commas in them"));
        }
        let [coordinate, value] = places.map(|place| {
            let cell = row.get(place).unwrap_or_default();
            let number = cell.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| fault(format!("`{}` must be a number, not {cell:?}", names[place])))
        });
        Ok([coordinate?, value?])
    };
    Ok((along.to_owned(), rows.map(point).collect::<Checked<_>>()?))
}

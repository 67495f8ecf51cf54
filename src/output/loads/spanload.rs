//! `spanload.csv`: the loads of a wing's sections, from one end of its span to the other.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::sections::{SectionSummary, WallFlow};
use super::wall_values::WallValues;
use crate::case::{Along, Section};
use crate::output::table::{Cell, Table};
use crate::problem::sections::Cutter;

const INTERVALS: usize = 200;

impl WallFlow<'_> {
    /// It is empty but for a 3D body in a far field, with coefficients and no axis. The stations crowd towards the
    /// ends, where the load falls steeply.
    pub fn spanload(self) -> Vec<SectionSummary> {
        let (problem, along) = (self.problem, self.problem.spanwise());
        let is_wing = problem.mesh.dimension == 3 && problem.case.has_far_field() && along != Along::Span;
        let cutter = (is_wing && problem.reference_force().is_some()).then(|| Cutter::new(problem, along)).flatten();
        let Some(cutter) = cutter else { return Vec::new() };
        let ([low, high], values) = (cutter.range(), WallValues::new(problem, self.surface));
        let section = |index: usize| {
            let station = low + (high - low) * 0.5 * (1.0 - (PI * index as f64 / INTERVALS as f64).cos());
            let curves = cutter.cut(station);
            match cutter.chord(&curves) {
                Some(chord) => self.load_on(&values, Section { along, station }, &cutter, &curves, &chord),
                None => SectionSummary::of_gap(Section { along, station }),
            }
        };
        (0..=INTERVALS).into_par_iter().filter(|_| low < high).map(section).collect()
    }
}

pub fn spanload_table(sections: &[SectionSummary]) -> Option<Table> {
    let mut table = Table::new([sections.first()?.along, "chord", "cl", "cd", "cm", "chord_cl", "chord_cd"]);
    for &SectionSummary { station, chord, cl, cd, cm, .. } in sections {
        let [lift, drag] = [cl, cd].map(|it| Some(chord * it.unwrap_or(0.0)));
        table.rows.push([Some(station), Some(chord), cl, cd, cm, lift, drag].map(Cell::from).into());
    }
    Some(table)
}

impl SectionSummary {
    /// Of a station between two bodies.
    fn of_gap(Section { along, station }: Section) -> Self {
        let (chord, leading_edge, trailing_edge, force, cl, cd, cm) = Default::default();
        Self { along: along.name(), station, row: None, chord, leading_edge, trailing_edge, force, cl, cd, cm }
    }
}

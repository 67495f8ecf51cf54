//! What a run's files would hold, in memory.

use super::fields::{beside_boundary, on_surface, walls_table};
use super::history::{history_table, probes_table};
use super::loads::sections::WallFlow;
use super::loads::spanload::spanload_table;
use super::machine::patches::MachineFlow;
use super::{Table, volume};
use crate::Result;
use crate::mesh::CellField;
use crate::solver::View;

/// The fields and the tables of the present state. `docs/results.md` defines them.
#[non_exhaustive]
pub struct Snapshot {
    /// As in the volume's file. On several ranks, each has the rows of its own cells.
    pub cells: Vec<CellField>,
    /// As in `surface.vtkhdf`.
    pub boundary_faces: Vec<CellField>,
    /// Each CSV file that the case has, by its stem.
    pub tables: Vec<(&'static str, Table)>,
}

impl Snapshot {
    /// The last row of `history.csv`, which needs no transfer.
    pub fn latest_row(view: &View) -> Table {
        history_table(view, view.history().len() - 1)
    }

    /// Brings the state to the host.
    pub fn new(view: &mut View) -> Result<Self> {
        let (problem, surface) = (view.solver().problem().clone(), view.surface()?);
        let states = view.shared_state()?;
        let beside = beside_boundary(&problem, &states)?;
        let machine = MachineFlow::new(&problem, &states, &surface, view.latest().time);
        let profiles =
            machine.filter(|_| !problem.case.output.stations.is_empty()).map(MachineFlow::profiles).transpose()?;
        let walls = WallFlow { problem: &problem, surface: &surface, trim: view.latest().trim };
        let tables = [
            ("surface", Some(walls_table(&problem, &surface, &beside))),
            ("history", Some(history_table(view, 0))),
            ("probes", probes_table(view, 0)),
            ("sections", walls.sections_table()),
            ("spanload", spanload_table(&walls.spanload())),
            ("stations", profiles.and_then(|it| it.table())),
        ];
        Ok(Self {
            cells: volume::fields_of(view)?,
            boundary_faces: on_surface(&problem, &surface, &beside),
            tables: tables.into_iter().filter_map(|(name, table)| Some((name, table?))).collect(),
        })
    }
}

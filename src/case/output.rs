//! `[output]`.

use super::{Checked, March, Node};
use crate::choice::choice;
use crate::math::Vec3;

choice! {
    /// The format of the volume solution.
    Volume {
        /// Whichever of the next two every ParaView from 5.11 on reads.
        Auto = "auto",
        /// `solution.vtkhdf`.
        Vtkhdf = "vtkhdf",
        /// `solution.vtu`.
        Vtu = "vtu",
        /// It is not written.
        None = "none",
    }
}

choice! {
    /// A field of the volume that is written only on request.
    ExtraField {
        /// In a rotating frame, the relative one too.
        TotalPressure = "total_pressure",
        /// Likewise.
        TotalTemperature = "total_temperature",
        /// Above that of the inflow.
        Entropy = "entropy",
        /// Of the absolute velocity.
        Vorticity = "vorticity",
        /// The second invariant of the relative velocity's gradient.
        QCriterion = "q_criterion",
        /// From the cell's centre.
        WallDistance = "wall_distance",
    }
}

choice! {
    /// The coordinate that is constant on a section.
    Along {
        /// In metres.
        X = "x",
        /// In metres.
        Y = "y",
        /// In metres.
        Z = "z",
        /// From 0 at a machine's hub to 1 at its casing.
        Span = "span",
    }
}

/// A surface that cuts the walls.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Section {
    /// What is constant on it.
    pub along: Along,
    /// The value of that.
    pub station: f64,
}

/// A plane across a machine's axis, on which the flow is averaged over the pitch.
#[derive(Debug, Clone, PartialEq)]
pub struct Station {
    /// Its name in the results.
    pub name: String,
    /// In metres along the axis, from its origin.
    pub position: f64,
}

/// What to write.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The format of the volume solution.
    pub volume: Volume,
    /// The steps between snapshots of the volume. Without it, only the last state is written.
    pub every: Option<usize>,
    /// The steps between checkpoints. Without it, they go by the clock.
    pub checkpoint_every: Option<usize>,
    /// The time from which an unsteady flow is averaged, in seconds.
    pub average_from: Option<f64>,
    /// In the order of the file.
    pub probes: Vec<Probe>,
    /// Besides those that are always written.
    pub fields: Vec<ExtraField>,
    /// In the order of the file.
    pub sections: Vec<Section>,
    /// Likewise.
    pub stations: Vec<Station>,
}

/// A point whose state is reported.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// Its name in the summary.
    pub name: String,
    /// In metres.
    pub point: Vec3,
}

impl Output {
    pub(super) fn read(root: &Node, march: March, warnings: &mut Vec<String>) -> Checked<Self> {
        let probe = |entry: &Node| Ok(Probe { name: entry.name.clone(), point: entry.vector()? });
        let station = |entry: &Node| Ok(Station { name: entry.name.clone(), position: entry.finite()? });
        let volume = root.read("output.volume", Node::choice)?.unwrap_or(Volume::Auto);
        let idle = root.get("output.every").filter(|_| volume == Volume::None);
        warnings.extend(idle.map(|entry| entry.warning("has no effect without a volume file")));
        let average_from = root.read("output.average_from", Node::non_negative)?;
        let idle = match march {
            March::Steady { .. } => Some("has no effect in a steady run"),
            March::Unsteady { end_time, .. } => {
                (average_from >= Some(end_time)).then_some("is not before the end time")
            }
        };
        warnings.extend(root.get("output.average_from").zip(idle).map(|(entry, why)| entry.warning(why)));
        Ok(Self {
            volume,
            average_from: average_from.filter(|_| march.is_unsteady()),
            every: root.read("output.every", Node::count)?,
            checkpoint_every: root.read("output.checkpoint_every", Node::count)?,
            probes: root.select("output.probes.*").into_iter().map(probe).collect::<Checked<_>>()?,
            stations: root.select("output.stations.*").into_iter().map(station).collect::<Checked<_>>()?,
            fields: root.read("output.fields", read_fields)?.unwrap_or_default(),
            sections: root.read("output.sections", read_sections)?.unwrap_or_default(),
        })
    }
}

fn read_fields(list: &Node) -> Checked<Vec<ExtraField>> {
    let named = list.items().iter().map(Node::choice).collect::<Checked<Vec<ExtraField>>>()?;
    Ok(ExtraField::ALL.iter().copied().filter(|field| named.contains(field)).collect())
}

fn read_sections(table: &Node) -> Checked<Vec<Section>> {
    let mut sections = Vec::new();
    for list in table.children() {
        let along = *Along::ALL.iter().find(|it| it.name() == list.name).expect("the schema has the same names");
        for item in list.items() {
            let station = match along {
                Along::Span => item.number_that("a fraction between 0 and 1", |it| it > 0.0 && it < 1.0)?,
                Along::X | Along::Y | Along::Z => item.finite()?,
            };
            sections.push(Section { along, station });
        }
    }
    Ok(sections)
}

//! What a run writes. Everything here observes a solver from outside, at its sync points.

mod backflow;
mod background;
mod boundary_summary;
mod chart;
mod checkpoint;
mod comparison;
mod extra_fields;
mod fields;
mod gradients;
mod history;
mod loads;
mod machine;
mod ownership;
mod placement;
mod point_state;
mod progress_line;
mod report;
mod results;
mod snapshot;
mod stall;
mod summary;
#[cfg(feature = "cli")]
mod sweep;
mod table;
mod volume;
mod vtkhdf;
mod warnings;
mod y_plus;

pub use boundary_summary::BoundarySummary;
#[doc(hidden)]
pub use comparison::ComparisonSummary;
pub use gradients::files::AdjointSummary;
pub use loads::coefficients::Coefficients;
pub use loads::mean::MeanLoads;
pub use loads::sections::SectionSummary;
pub use machine::means::{MeanFlow, StationMeans};
pub use machine::performance::{Shaft, ThroughFlow, Turbomachinery, Wheel};
pub use machine::station::{MixedOut, Station};
pub use point_state::PointState;
#[doc(hidden)]
pub use progress_line::ProgressLine;
pub use results::{CHECKPOINT, Results, Start};
pub use snapshot::Snapshot;
pub use stall::{StallFigures, StallSummary};
pub use summary::{Errors, FreestreamSummary, Integrals, Norms, Seconds, Summary};
#[cfg(feature = "cli")]
pub(crate) use sweep::SweepTable;
pub use table::{Cell, Table};
pub use y_plus::YPlus;

//! For each kernel of a steady residual: its classes of items, and which rows of which fields each item has.

mod cells;
mod copies;
mod faces;
mod interfaces;
mod tables;

use std::any::Any;

pub use tables::Tables;
use tables::Wired;

use super::excerpt::Traces;
use crate::backend::{AnyKernel, Device};
use crate::ops::boundary::adjust_port::AdjustPort;
use crate::ops::boundary::fluxes::BoundaryFluxes;
use crate::ops::boundary::measure_port::MeasurePort;
use crate::ops::copy_rows::CopyRows;
use crate::ops::interface::balance_mixing::BalanceMixing;
use crate::ops::interface::gather_mortars::GatherMortars;
use crate::ops::interface::mixing_fluxes::MixingFluxes;
use crate::ops::interface::perturb_port::PerturbPort;
use crate::ops::interface::port_waves::PortWaves;
use crate::ops::interface::sample_faces::SampleFaces;
use crate::ops::interface::strip_terms::StripTerms;
use crate::ops::linalg::reduce::Reduce;
use crate::ops::residual::face_fluxes::FaceFluxes;
use crate::ops::residual::gather_residual::GatherResidual;
use crate::ops::residual::gradients::Gradients;
use crate::ops::residual::reference_machs::ReferenceMachs;
use crate::ops::residual::shock_sensor::ShockSensor;
use crate::ops::residual::transport_cells::TransportCells;
use crate::ops::residual::volume_sources::VolumeSources;
use crate::{Error, Result};

/// The names of a kernel's two derivatives, and its classes in the order in which their results add up.
pub fn classes_of(
    kernel: &dyn AnyKernel,
    device: &mut Device,
    tables: &mut Tables,
) -> Result<([&'static str; 2], Vec<Traces>)> {
    macro_rules! dispatch {
        ($($type:ident $name:literal,)*) => {$(
            if let Some(kernel) = (kernel as &dyn Any).downcast_ref::<$type>() {
                return Ok(([concat!($name, "_forward"), concat!($name, "_reverse")], kernel.classes(device, tables)?));
            }
        )*};
    }
    dispatch! {
        CopyRows "copy",
        Reduce "reduce",
        ShockSensor "shock_sensor",
        ReferenceMachs "reference_machs",
        Gradients "gradients",
        TransportCells "transport_cells",
        VolumeSources "volume_sources",
        GatherResidual "gather_residual",
        FaceFluxes "face_fluxes",
        BoundaryFluxes "boundary_fluxes",
        MeasurePort "measure_port",
        AdjustPort "adjust_port",
        SampleFaces "sample_faces",
        StripTerms "strip_terms",
        MixingFluxes "mixing_fluxes",
        BalanceMixing "balance_mixing",
        PortWaves "port_waves",
        PerturbPort "perturb_port",
        GatherMortars "gather_mortars",
    }
    Err(Error::Device(format!("the kernel `{}` has no wiring, and so no derivative", kernel.description().name)))
}

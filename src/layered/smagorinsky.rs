//! The kernel with its fields, on a backend of its own.

use std::marker::PhantomData;

use ndarray::{Array2, ArrayView2};

use super::number::{numbers_of, values_of};
use super::{Mixing, Number, Weights, ensure_shape, table};
use crate::backend::kernels::LayeredViscosity;
use crate::backend::{Device, Element, Launch, Profile, Row, Widths};
use crate::solver::Options;
use crate::{Error, InputError, Result, memory};

/// Shaders count threads and rows in 32 bits, and a dispatch rounds their number up.
const MOST_NUMBERS: u128 = 1 << 31;

/// Computes the viscosity of one layered mesh, in the precision `R`. Its weights stay on the backend.
pub struct Smagorinsky<R> {
    pub(super) device: Device,
    pub(super) kernel: LayeredViscosity,
    pub(super) launch: Vec<Launch>,
    number: PhantomData<R>,
}

impl<R: Number> Smagorinsky<R> {
    /// Uploads the weights, and makes room for the velocities of so many `levels`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if there are no levels, a number of `mixing` is negative or not finite, `mixing` has the wrong
    /// number of lengths, or `R` is f64 and the GPU lacks it. [`Error::Device`] if an array is too large for a binding
    /// or for the memory, or the GPU fails.
    pub fn new(weights: &Weights, levels: usize, mixing: Mixing, options: &Options) -> Result<Self> {
        let device = open::<R>(options)?;
        ensure_room::<R>(&device, weights.cells(), weights.edges(), levels)?;
        Self::on(device, weights, levels, mixing)
    }

    /// The sizes have passed [`ensure_room`].
    pub(super) fn on(mut device: Device, weights: &Weights, levels: usize, mixing: Mixing) -> Result<Self> {
        let (cells, edges) = (weights.cells(), weights.edges());
        let factors = mixing.factors::<R>(cells)?;
        let kernel = LayeredViscosity {
            levels,
            table: table::upload::<R>(&mut device, weights)?,
            factors: device.reals("factors", Row::Scalar, R::ELEMENT, factors)?,
            cap: mixing.cap,
            normal_velocity: device.zeros("normal_velocity", edges * levels, Row::Scalar, R::ELEMENT)?,
            tangential_velocity: device.zeros("tangential_velocity", edges * levels, Row::Scalar, R::ELEMENT)?,
            viscosity: device.zeros("viscosity", cells * levels, Row::Scalar, R::ELEMENT)?,
        };
        let launch = Vec::from_iter(device.prepare(kernel)?);
        Ok(Self { device, kernel, launch, number: PhantomData })
    }

    /// The viscosity, with a row for each cell and a column for each level. Both velocities have a row for each edge
    /// and a column for each level, with any strides.
    ///
    /// Velocities are not checked. One that is not finite spoils only its own level of the cells at its edge.
    ///
    /// # Errors
    ///
    /// If a shape is wrong, or the GPU fails.
    pub fn viscosity(&mut self, normal: ArrayView2<R>, tangential: ArrayView2<R>) -> Result<Array2<R>> {
        let LayeredViscosity { levels, normal_velocity, tangential_velocity, viscosity, .. } = self.kernel;
        let shape = [normal_velocity.rows / levels, levels];
        ensure_shape("normal", normal.shape(), &shape, "edges, then levels")?;
        ensure_shape("tangential", tangential.shape(), &shape, "edges, then levels")?;
        self.device.sync("velocity");
        self.device.write(normal_velocity, values_of(normal))?;
        self.device.write(tangential_velocity, values_of(tangential))?;
        self.device.run(&self.launch)?;
        self.device.sync("viscosity");
        let numbers = numbers_of(self.device.read(&[viscosity.whole()])?.remove(0));
        Ok(Array2::from_shape_vec((viscosity.rows / levels, levels), numbers).expect("the field has whole columns"))
    }

    /// Every launch and transfer so far.
    pub fn profile(&self) -> Profile {
        self.device.profile()
    }
}

pub(super) fn open<R: Number>(options: &Options) -> Result<Device> {
    let widths = Widths { real: R::ELEMENT, narrow: R::ELEMENT };
    if R::ELEMENT == Element::F64 && !options.usable_features().f64 {
        return Err(InputError::new("this GPU lacks f64").with_help("use f32, or run on the CPU").into());
    }
    Ok(Device::new(options.backend(widths)?, widths))
}

/// Refuses sizes that the indices, a binding or the host cannot hold, before anything is allocated.
pub(super) fn ensure_room<R: Number>(device: &Device, cells: usize, edges: usize, levels: usize) -> Result<()> {
    if levels == 0 {
        return Err(InputError::new("a layered mesh needs at least one level").into());
    }
    let (columns, kind) = if edges >= cells { (edges, "edges") } else { (cells, "cells") };
    let most = MOST_NUMBERS.min(u128::from(device.field_limit() / size_of::<R>() as u64));
    if columns as u128 * levels as u128 > most {
        return Err(Error::Device(format!(
            "{columns} {kind} of {levels} levels are too many for a binding, which holds {most} numbers in {}: \
             split the mesh or its levels",
            R::NAME
        )));
    }
    // At worst the host holds every field, and a second copy of one.
    let numbers = (2 * edges as u64 + cells as u64 + columns as u64) * levels as u64;
    memory::ensure_room(&format!("a mesh of {cells} cells and {levels} levels"), numbers * size_of::<R>() as u64)
}

//! The backend that a caller's arrays share, and what has gone wrong on it.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Number;
use crate::backend::kernels::{FAULT_WORDS, Fault, OVERFLOW_WORD, SUM_HEADROOM};
use crate::backend::{Backend, Device, Element, Field, Profile, Row, Values, Widths};
use crate::solver::Options;
use crate::solver::tridiagonal::Tridiagonal;
use crate::{InputError, Result};

/// The CPU or one GPU, for numbers of the type `R`. Its clones are the same one, and may go to other threads.
///
/// Kernels run in the order of their calls. A fault that only the device can see, such as a zero pivot, is the error
/// of the next call that waits for it.
#[derive(Clone)]
pub struct Context<R> {
    shared: Arc<Mutex<Shared>>,
    /// Where a face loop reports an overflow, and the length of a step.
    pub(super) faults: Field,
    pub(super) step: Field,
    number: PhantomData<R>,
}

pub(crate) struct Shared {
    pub device: Device,
    /// Since the host last looked: whether a face loop has run, and the batches that were factored.
    pub(super) may_overflow: bool,
    pub(super) factored: Vec<Tridiagonal>,
    /// What a batch that has been dropped since had to tell.
    pub(super) untold: Option<crate::Error>,
}

/// Fields of a context, which go with this.
pub(crate) struct Owned<R, T> {
    pub context: Context<R>,
    pub(super) made: T,
    pub(super) fields: Vec<Field>,
}

impl<R, T> Deref for Owned<R, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.made
    }
}

impl<R, T> Drop for Owned<R, T> {
    fn drop(&mut self) {
        self.context.lock().device.release(&self.fields);
    }
}

impl<R> Context<R> {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Shared> {
        // Only a caller's own flux can panic here, and that leaves the device whole.
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl<R: Number> Context<R> {
    pub(super) const WIDTHS: Widths = Widths { real: R::ELEMENT, narrow: R::ELEMENT };

    /// Opens the backend that `options` name.
    ///
    /// # Errors
    ///
    /// If `R` is f64 and the GPU lacks it, or the GPU cannot be opened.
    pub fn new(options: &Options) -> Result<Self> {
        Self::ensure_precision(options)?;
        Self::on(options.backend(Self::WIDTHS)?)
    }

    pub(super) fn ensure_precision(options: &Options) -> Result<()> {
        if R::ELEMENT == Element::F64 && !options.usable_features().f64 {
            return Err(InputError::new("this GPU lacks f64").with_help("use f32, or run on the CPU").into());
        }
        Ok(())
    }

    pub(super) fn on(backend: Box<dyn Backend>) -> Result<Self> {
        let mut device = Device::new(backend, Self::WIDTHS);
        let faults = device.zeros("faults", FAULT_WORDS, Row::Scalar, Element::U32)?;
        let step = device.zeros("step", 1, Row::Scalar, R::ELEMENT)?;
        let shared = Shared { device, may_overflow: false, factored: Vec::new(), untold: None };
        Ok(Self { shared: Arc::new(Mutex::new(shared)), faults, step, number: PhantomData })
    }

    /// Waits for all kernels, and tells of any fault in them.
    pub fn wait(&self) -> Result<()> {
        let shared = &mut *self.lock();
        shared.device.sync("faults");
        shared.device.wait()?;
        shared.check_pivots()?;
        if std::mem::take(&mut shared.may_overflow) {
            let word = shared.device.read_rows::<f64>(self.faults, OVERFLOW_WORD..OVERFLOW_WORD + 1)?[0];
            if let Some((cell, _)) = Fault::from_word(word as u32) {
                shared.device.write(self.faults, Values::zeros(Element::U32, FAULT_WORDS))?;
                let message = format!(
                    "a flux of cell {cell} is not a number, or over {} times the typical one",
                    1 << SUM_HEADROOM
                );
                return Err(InputError::new(message).with_help("the outflow is wrong: check the states there").into());
            }
        }
        shared.untold.take().map_or(Ok(()), Err)
    }

    /// Every transfer so far, and every launch whose arrays are still there.
    pub fn profile(&self) -> Profile {
        self.lock().device.profile()
    }

    /// What `make` puts on the device, at a sync point named `setup`.
    pub(crate) fn own<T>(&self, make: impl FnOnce(&mut Device) -> Result<T>) -> Result<Owned<R, T>> {
        let device = &mut self.lock().device;
        device.sync("setup");
        device.owning(make).map(|(made, fields)| Owned { context: self.clone(), made, fields })
    }
}

impl Shared {
    pub(super) fn check_pivots(&mut self) -> Result<()> {
        self.device.sync("faults");
        while let Some(batch) = self.factored.pop() {
            if self.device.read_rows::<f64>(batch.alarm, 0..1)? != [0.0] {
                let place =
                    batch.zero_pivot(&mut self.device)?.map(|(system, row)| format!("row {row} of system {system}"));
                self.device.write(batch.alarm, Values::U32(vec![0]))?;
                let place = place.unwrap_or("a batch that has been factored again since".into());
                let error = InputError::new(format!("{place} has a pivot that is zero or not finite"));
                return Err(error
                    .with_help("its solution is wrong: rows are not exchanged, so strengthen the diagonal")
                    .into());
            }
        }
        Ok(())
    }
}

//! The backend that a caller's arrays share.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Number;
use super::faults::{Epoch, Faults};
use crate::backend::{Backend, Device, Element, Field, Kernel, Profile, Widths};
use crate::math::Row;
use crate::ops::fault::FAULT_WORDS;
use crate::solver::Options;
use crate::{Error, InputError, Result};

/// A GPU idles between submissions for as long as a small kernel takes.
const GPU_BATCH: usize = 16;

/// The CPU or one GPU, for numbers of the type `R`. Its clones are the same one, and may go to other threads.
///
/// Kernels run in the order of their calls. A fault that only the device can see, such as a zero pivot, is the error of
/// the next call that waits for it. All that kernels have written since the wait before is then poisoned, and to use it
/// is an error too.
#[derive(Clone)]
pub struct Context<R> {
    shared: Arc<Mutex<Shared>>,
    pool: Arc<ThreadPool>,
    /// Where kernels report faults, and the length of a step.
    pub(super) faults: Field,
    pub(super) step: Field,
    number: PhantomData<R>,
}

pub(crate) struct Shared {
    pub device: Device,
    pub(super) faults: Faults,
}

/// Fields of a context, which are released when this is dropped.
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
    /// Locks the device, for work that does not use rayon. Other work goes through [`with`](Self::with).
    pub(crate) fn lock(&self) -> MutexGuard<'_, Shared> {
        // Only a caller's own flux can panic here, and the face loop then drops its sums.
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work` under the lock, on the context's own threads. The caller's threads may all be waiting for the lock,
    /// and if one of them stole work while it held the lock, it could deadlock on a task that wants the lock again.
    pub(crate) fn with<T: Send>(&self, work: impl FnOnce(&mut Shared) -> T + Send) -> T {
        let (shared, pool) = (&mut *self.lock(), &*self.pool);
        let work = || pool.install(|| work(shared));
        match rayon::current_thread_index() {
            None => work(),
            Some(_) => thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|it| panic::resume_unwind(it)),
        }
    }

    pub(crate) fn launch(&self, kernel: impl Kernel + PartialEq) -> Result<Epoch> {
        let mut shared = self.lock();
        // Queueing for a GPU needs no rayon, and waking a thread takes longer than a small kernel.
        if shared.device.batch > 1 {
            return shared.launch(kernel);
        }
        drop(shared);
        self.with(|shared| shared.launch(kernel))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl<R: Number> Context<R> {
    pub(super) const WIDTHS: Widths = Widths::of(R::ELEMENT);

    /// Opens the backend that `options` name. It has threads of its own, by default as many as the caller's rayon pool.
    ///
    /// # Errors
    ///
    /// If `R` is f64 and the GPU lacks it, or the GPU cannot be opened.
    pub fn new(options: &Options) -> Result<Self> {
        Self::ensure_precision(options)?;
        let context = Self::on(Options { threads: None, ..options.clone() }.backend(Self::WIDTHS)?, options.threads)?;
        if options.adapter.is_some() {
            context.lock().device.batch = GPU_BATCH;
        }
        Ok(context)
    }

    pub(super) fn ensure_precision(options: &Options) -> Result<()> {
        if R::ELEMENT == Element::F64 && !options.usable_features().f64 {
            return Err(InputError::new("this GPU lacks f64").with_help("use f32, or run on the CPU").into());
        }
        Ok(())
    }

    pub(super) fn on(backend: Box<dyn Backend>, threads: Option<usize>) -> Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or_else(rayon::current_num_threads)).build();
        let pool = Arc::new(pool.map_err(|error| Error::Device(format!("cannot start the threads: {error}")))?);
        let mut device = Device::new(backend, Self::WIDTHS);
        let faults = device.zeros("faults", FAULT_WORDS, Row::Scalar, Element::U32)?;
        let step = device.zeros("step", 1, Row::Scalar, R::ELEMENT)?;
        let shared = Arc::new(Mutex::new(Shared { device, faults: Faults::new(faults) }));
        Ok(Self { shared, pool, faults, step, number: PhantomData })
    }

    /// Starts the kernels that are queued, so that a GPU works while the host does something else. Otherwise they start
    /// once there are 16, or before the next step, transfer or wait.
    pub fn submit(&self) -> Result<()> {
        self.lock().device.submit()
    }

    /// Waits for all kernels, and reports any fault in them.
    pub fn wait(&self) -> Result<()> {
        self.with(|Shared { device, faults }| faults.report(device))
    }

    /// Every transfer so far, and every launch whose arrays are still there.
    pub fn profile(&self) -> Profile {
        let device = &mut self.lock().device;
        // If the device has failed, the next call reports it.
        _ = device.submit();
        device.profile()
    }

    /// What `make` puts on the device, at a sync point named `setup`.
    pub(crate) fn own<T: Send>(&self, make: impl FnOnce(&mut Device) -> Result<T> + Send) -> Result<Owned<R, T>> {
        let (made, fields) = self.with(|Shared { device, .. }| {
            device.sync("setup");
            device.owning(make)
        })?;
        Ok(Owned { context: self.clone(), made, fields })
    }
}

impl Shared {
    pub(super) fn launch(&mut self, kernel: impl Kernel + PartialEq) -> Result<Epoch> {
        self.device.launch(kernel).map(|()| self.faults.epoch.clone())
    }
}

//! An open device whose failures come back as errors. Left alone, wgpu would panic on each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use super::{Adapter, AdapterKind, Features, pinned};
use crate::{Error, Result};

/// How long the host polls a discrete GPU before it sleeps. Waking takes longer than a small transfer.
const POLLING: Duration = Duration::from_millis(5);

pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    name: String,
    /// The first thing that went wrong. The rest follows from it.
    failure: Arc<OnceLock<String>>,
    /// Whether the device is the caller's.
    is_borrowed: bool,
    is_discrete: bool,
    /// How many storage buffers a shader may bind.
    pub storage_buffers: usize,
}

/// Some bytes on their way to the host.
pub struct Fetch {
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

impl Context {
    pub fn new(adapter: &Adapter, features: Features, timed: bool) -> Result<Self> {
        let (name, failure) = (adapter.name.clone(), Arc::new(OnceLock::new()));
        let storage_buffers = adapter.handle.limits().max_storage_buffers_per_shader_stage as usize;
        let is_discrete = adapter.kind == AdapterKind::Discrete;
        if let Some((device, queue)) = adapter.opened.clone() {
            return Ok(Self { device, queue, name, failure, is_borrowed: true, is_discrete, storage_buffers });
        }
        let mut required_features = features.to_wgpu();
        required_features.set(wgpu::Features::TIMESTAMP_QUERY, timed);
        let wanted = wgpu::DeviceDescriptor { required_features, ..Adapter::device_descriptor(&adapter.handle) };
        let (device, queue) = pinned::open(&adapter.handle, &wanted)
            .map_or_else(|| pollster::block_on(adapter.handle.request_device(&wanted)), Ok)
            .map_err(|error| Error::Device(format!("cannot open {}: {error}", adapter.name)))?;

        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(Self::describe(error))));
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("was lost. {cause}")));
        Ok(Self { device, queue, name, failure, is_borrowed: false, is_discrete, storage_buffers })
    }

    fn describe(error: wgpu::Error) -> String {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OUT_OF_MEMORY.to_owned(),
            other => format!("refused the work: {other}"),
        }
    }

    /// On the caller's device, the errors of `work` are caught here, and kept from its handler.
    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> T {
        let filters = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation];
        let scopes = self.is_borrowed.then(|| filters.map(|filter| self.device.push_error_scope(filter)));
        let done = work();
        let errors: Vec<_> =
            scopes.into_iter().flatten().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().rev().for_each(|error| self.fail(&Self::describe(error)));
        done
    }

    const OUT_OF_MEMORY: &str =
        "has too little memory for this case: use a narrower `numerics.precision`, a smaller mesh or the CPU";

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(self.error(failure)))
    }

    /// Records a failure, so that every later check fails.
    pub fn fail(&self, failure: &str) {
        self.failure.get_or_init(|| failure.to_owned());
    }

    fn error(&self, failure: &str) -> Error {
        Error::Device(format!("the GPU {} {}", self.name, self.failure.get_or_init(|| failure.to_owned()).trim_end()))
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let wanted = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let buffer = self.guarded(|| self.device.create_buffer(&wanted));
        self.check().map(|()| buffer)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        let index = self.guarded(|| self.queue.submit([encoder.finish()]));
        self.check()?;
        index.ok_or_else(|| self.error("was lost."))
    }

    /// Waits for one submission, or for all.
    pub fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let begun = Instant::now();
        loop {
            let timeout = (self.is_discrete && begun.elapsed() < POLLING).then_some(Duration::ZERO);
            let wait = wgpu::PollType::Wait { submission_index: submission_index.clone(), timeout };
            // A device that is lost during the wait makes `poll` panic, whatever handlers are set.
            return match catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))) {
                Ok(Ok(_)) => self.check(),
                Ok(Err(wgpu::PollError::Timeout)) if timeout.is_some() => continue,
                Ok(Err(error)) => Err(self.error(&format!("did not answer: {error}"))),
                Err(_) => Err(self.error("was lost.")),
            };
        }
    }

    /// Runs the encoder, which fills `staging`, and does not wait.
    pub fn start_fetch(&self, encoder: wgpu::CommandEncoder, staging: &wgpu::Buffer) -> Result<Fetch> {
        let (submission, (sender, mapped)) = (self.submit(encoder)?, mpsc::channel());
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        Ok(Fetch { staging: staging.clone(), submission, mapped })
    }

    /// Lends the bytes. It waits for no later submission.
    pub fn finish_fetch<T>(
        &self,
        Fetch { staging, submission, mapped }: Fetch,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.wait_for(Some(submission))?;
        // On the caller's device, another thread's poll may be the one that answers.
        let view = mapped.recv().ok().and_then(|outcome| outcome.ok()).and_then(|()| staging.get_mapped_range(..).ok());
        let taken = take(&view.ok_or_else(|| self.error("was lost."))?);
        staging.unmap();
        Ok(taken)
    }
}

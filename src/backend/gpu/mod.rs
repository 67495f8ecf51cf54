//! The GPU backend: it runs each kernel's shader through wgpu, on Vulkan, Metal or DX12.

mod adapter;
mod aliases;
mod atomics;
mod context;
mod double_single;
mod heap;
mod log;
mod mailbox;
mod parse;
mod pinned;
mod pipelines;
mod probe;
mod shader;
#[cfg(test)]
mod tests;
mod timer;
mod transfer;
mod unroll;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

pub use adapter::{Adapter, AdapterKind, Features};
pub use log::{Shader, ShaderLog};
use wgpu::BufferUsages as Usage;

use super::description::{Description, Parameter};
use super::{
    AnyKernel, Backend, Element, Field, Launch, Piece, Take, Values, WORKGROUP, Widths, bytes_of, length_of, put,
};
use crate::ranks::Parcel;
use crate::{Error, Result};
use context::Context;
use mailbox::{Mailbox, Mailboxes, Span};
use pipelines::{Pipelines, Requested};
use timer::Timer;

const MAX_WORKGROUPS: usize = 65_535;
/// Launches in one submission, and submissions in flight. The host encodes one while the device runs another.
const SUBMISSION: usize = 64;
const IN_FLIGHT: usize = 16;
/// The maximum memory traffic of one submission, on a discrete GPU and on any other. Windows resets a GPU that is busy
/// with one submission for 2 s, and these take a quarter of that at 8 and at 2 GB/s.
const SUBMISSION_BYTES: [u64; 2] = [4 << 30, 1 << 30];

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub widths: Widths,
    pub features: Features,
    pub field_limit: Option<u64>,
    pub checked_shaders: bool,
    pub timed: bool,
}

struct Dispatch {
    /// Its index among the pipelines.
    pipeline: usize,
    bind_group: wgpu::BindGroup,
    workgroups: [u32; 2],
    bytes: u64,
}

impl Dispatch {
    fn record(&self, pipelines: &[wgpu::ComputePipeline], pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&pipelines[self.pipeline]);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
    }
}

pub struct Gpu {
    adapter: Adapter,
    context: Context,
    settings: Settings,
    buffers: Vec<wgpu::Buffer>,
    mailboxes: Mailboxes,
    prefetched: Option<Mailbox>,
    pipelines: Pipelines,
    /// One for each launch, or None if that has been forgotten.
    dispatches: Vec<Option<Dispatch>>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    timer: Option<Timer>,
    /// Replaces some text of the shaders, to plant an error.
    #[cfg(test)]
    pub edit: Option<(&'static str, &'static str)>,
}

impl Gpu {
    pub fn new(adapter: &Adapter, settings: Settings) -> Result<Self> {
        Self::with_widths_as_given(adapter, Settings { widths: adapter.own_widths(settings.widths), ..settings })
    }

    fn with_widths_as_given(adapter: &Adapter, mut settings: Settings) -> Result<Self> {
        settings.field_limit = Some(adapter.binding_limit.min(settings.field_limit.unwrap_or(u64::MAX)));
        let timed = settings.timed && adapter.timestamps;
        let context = Context::new(adapter, settings.features, timed)?;
        Ok(Self {
            timer: timed.then(|| Timer::new(&context)),
            adapter: adapter.clone(),
            context,
            settings,
            buffers: Vec::new(),
            mailboxes: Mailboxes::default(),
            prefetched: None,
            pipelines: Pipelines::new(settings.checked_shaders),
            dispatches: Vec::new(),
            in_flight: VecDeque::new(),
            #[cfg(test)]
            edit: None,
        })
    }

    fn pipeline(&mut self, description: &Description) -> Result<Requested> {
        let (needed, allowed) = (description.bindings.len(), self.context.storage_buffers);
        if needed > allowed {
            let (name, kernel) = (&self.adapter.name, description.name);
            return Err(Error::Device(format!(
                "the GPU {name} lets a shader bind {allowed} buffers, and `{kernel}` needs {needed}: run on the CPU"
            )));
        }
        let source = shader::source(description, self.settings.widths, self.settings.features)?;
        #[cfg(test)]
        let source = self.edit.map_or(source.clone(), |(old, new)| source.replace(old, new));
        if description.foreign.is_some() {
            shader::validate(&source)?;
        }
        self.pipelines.request(&self.context, description, source, self.settings.widths)
    }

    fn spans(&self, pieces: &[Piece]) -> Vec<Span<'_>> {
        pieces.iter().map(|piece| (&self.buffers[piece.0.id], bytes_of(piece))).collect()
    }

    fn start_fetching(&mut self, pieces: &[Piece]) -> Result<Mailbox> {
        let mut mailbox = self.mailboxes.take(&self.context, length_of(pieces));
        mailbox.fetch(&self.context, &self.spans(pieces)).map(|()| mailbox)
    }

    /// The `parameters` struct of the shader, laid out as WGSL does.
    fn parameter_bytes(&self, description: &Description) -> Vec<u8> {
        let mut bytes = (description.threads as u32).to_le_bytes().to_vec();
        for &(_, parameter) in &description.parameters {
            let value = match (parameter, self.settings.widths.real) {
                (Parameter::Count(count), _) => (count as u32).to_le_bytes().to_vec(),
                (Parameter::Real(real), Element::F32) => (real as f32).to_le_bytes().to_vec(),
                (Parameter::Real(real), _) => real.to_le_bytes().to_vec(),
            };
            bytes.resize(bytes.len().next_multiple_of(value.len()), 0);
            bytes.extend(value);
        }
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        bytes
    }
}

/// Cuts launches into runs that are short in number and in bytes. One that is too large by itself goes alone.
fn submissions(mut rest: &[Launch], bytes: impl Fn(Launch) -> u64, max_bytes: u64) -> impl Iterator<Item = &[Launch]> {
    std::iter::from_fn(move || {
        let mut sum = 0;
        let fit = rest.iter().take(SUBMISSION).take_while(|&&launch| {
            sum += bytes(launch);
            sum <= max_bytes
        });
        let count = fit.count().max(1);
        rest.split_off(..count)
    })
}

impl Backend for Gpu {
    fn field_limit(&self) -> u64 {
        self.settings.field_limit.unwrap_or(u64::MAX)
    }

    fn free_memory(&self) -> u64 {
        self.adapter.free_memory().unwrap_or_else(crate::memory::free)
    }

    fn allocate(&mut self, field: Field) -> Result<()> {
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        put(&mut self.buffers, field.id, self.context.buffer(field.name, field.bytes(), usage)?);
        Ok(())
    }

    fn write(&mut self, field: Field, values: Values) -> Result<()> {
        transfer::upload(&self.context, &mut self.mailboxes, &self.buffers[field.id], field, &values)
    }

    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        transfer::download(&self.context, &mut self.mailboxes, &self.buffers, requests)
    }

    fn fill(&mut self, pieces: &[Piece], take: &mut Take) -> Result<()> {
        let mut mailbox = self.mailboxes.take(&self.context, length_of(pieces));
        take(mailbox.open(&self.context)?)?;
        mailbox.deliver(&self.context, &self.spans(pieces))?;
        self.mailboxes.keep(mailbox);
        Ok(())
    }

    fn prefetch(&mut self, pieces: &[Piece]) -> Result<bool> {
        self.prefetched = Some(self.start_fetching(pieces)?);
        Ok(true)
    }

    fn lend(&mut self, pieces: &[Piece]) -> Result<Parcel> {
        let mut mailbox = self.prefetched.take().map_or_else(|| self.start_fetching(pieces), Ok)?;
        let parcel = mailbox.lend(&self.context)?;
        self.mailboxes.keep(mailbox);
        Ok(parcel)
    }

    fn prepare(&mut self, launch: Launch, kernel: &Arc<dyn AnyKernel>) -> Result<()> {
        let description = kernel.description();
        let bytes = self.parameter_bytes(&description);
        let parameters = self.context.buffer("parameters", bytes.len() as u64, Usage::UNIFORM | Usage::COPY_DST)?;
        self.context.guarded(|| self.context.queue.write_buffer(&parameters, 0, &bytes));
        let pipeline = self.context.check().and_then(|()| self.pipeline(&description))?;
        let fields = description.bindings.iter().map(|binding| &self.buffers[binding.field.id]);
        let entries: Vec<_> = (0..)
            .zip([&parameters].into_iter().chain(fields))
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let wanted =
            wgpu::BindGroupDescriptor { label: Some(description.name), layout: &pipeline.layout, entries: &entries };
        let bind_group = self.context.guarded(|| self.context.device.create_bind_group(&wanted));
        let count = description.threads.div_ceil(WORKGROUP);
        let folds = count.div_ceil(MAX_WORKGROUPS);
        let workgroups = [count.div_ceil(folds) as u32, folds as u32];
        let dispatch = Dispatch { pipeline: pipeline.index, bind_group, workgroups, bytes: description.bytes() };
        put(&mut self.dispatches, launch.0, Some(dispatch));
        self.context.check()
    }

    fn forget(&mut self, launch: Launch) {
        self.dispatches[launch.0] = None;
        self.timer.iter_mut().filter_map(|timer| timer.seconds.get_mut(launch.0)).for_each(|seconds| *seconds = 0.0);
    }

    fn run(&mut self, launches: &[Launch]) -> Result<()> {
        let pipelines = self.pipelines.finish(&self.context)?;
        let dispatch = |launch: Launch| self.dispatches[launch.0].as_ref().expect("a forgotten launch is not run");
        let record = |launch: Launch, pass: &mut wgpu::ComputePass| dispatch(launch).record(pipelines, pass);
        // In double-single, a launch takes several times as long as its traffic would.
        let slowness = if self.settings.widths.is_double_single { 8 } else { 1 };
        let max_bytes = SUBMISSION_BYTES[usize::from(self.adapter.kind != AdapterKind::Discrete)] / slowness;
        for launches in submissions(launches, |launch| dispatch(launch).bytes, max_bytes) {
            if let Some(timer) = &mut self.timer {
                timer.run(&self.context, launches, record)?;
                continue;
            }
            let mut encoder = self.context.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            launches.iter().for_each(|&launch| record(launch, &mut pass));
            drop(pass);
            self.in_flight.push_back(self.context.submit(encoder)?);
            if self.in_flight.len() > IN_FLIGHT {
                self.context.wait_for(self.in_flight.pop_front())?;
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        self.pipelines.finish(&self.context)?;
        self.in_flight.clear();
        self.context.wait_for(None)
    }

    fn truncate(&mut self, fields: usize, launches: usize) {
        self.buffers.truncate(fields);
        self.dispatches.truncate(launches);
        self.timer.iter_mut().for_each(|timer| timer.seconds.truncate(launches));
    }

    fn seconds(&self, launch: Launch) -> Option<f64> {
        self.timer.as_ref().map(|timer| timer.seconds(launch))
    }
}

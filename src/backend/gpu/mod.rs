//! The wgpu backend.

mod adapter;
mod context;
mod shader;
#[cfg(test)]
mod tests;
mod timer;
mod transfer;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

pub use adapter::{Adapter, AdapterKind, Features};
use context::Context;
use timer::Timer;
use wgpu::BufferUsages as Usage;

use super::description::{Access, Description, Parameter};
use super::kernels::Kernel;
use super::{Backend, Element, Field, Launch, Values, Widths};
use crate::{Error, Result};

pub const WORKGROUP: usize = 128;
const MOST_WORKGROUPS: usize = 65_535;
/// Launches in one submission, and submissions in flight. The host encodes one while the device runs another.
const SUBMISSION: usize = 64;
const IN_FLIGHT: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub widths: Widths,
    pub features: Features,
    pub field_limit: Option<u64>,
    pub checked_shaders: bool,
    pub timed: bool,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    workgroups: [u32; 2],
}

impl Dispatch {
    fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
    }
}

pub struct Gpu {
    context: Context,
    settings: Settings,
    buffers: Vec<wgpu::Buffer>,
    /// By source text, which is the same for every block.
    pipelines: HashMap<String, wgpu::ComputePipeline>,
    dispatches: Vec<Dispatch>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    timer: Option<Timer>,
    /// Replaces some text of the shaders, to plant an error.
    #[cfg(test)]
    pub edit: Option<(&'static str, &'static str)>,
}

impl Gpu {
    pub fn new(adapter: &Adapter, mut settings: Settings) -> Result<Self> {
        settings.field_limit = Some(adapter.binding_limit.min(settings.field_limit.unwrap_or(u64::MAX)));
        let timed = settings.timed && adapter.timestamps;
        let context = Context::new(adapter, settings.features, timed)?;
        Ok(Self {
            timer: timed.then(|| Timer::new(&context)),
            context,
            settings,
            buffers: Vec::new(),
            pipelines: HashMap::new(),
            dispatches: Vec::new(),
            in_flight: VecDeque::new(),
            #[cfg(test)]
            edit: None,
        })
    }

    fn pipeline(&mut self, description: &Description) -> Result<wgpu::ComputePipeline> {
        let source = shader::source(description, self.settings.widths, self.settings.features);
        #[cfg(test)]
        let source = self.edit.map_or(source.clone(), |(old, new)| source.replace(old, new));
        if let Some(pipeline) = self.pipelines.get(&source) {
            return Ok(pipeline.clone());
        }
        let (device, label) = (&self.context.device, Some(description.name));
        let checks = wgpu::ShaderRuntimeChecks::all(self.settings.checked_shaders);
        let module = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.as_str().into()) };
        // SAFETY: the checks cost a factor of four. Every index that a shader follows passed `Device::indices`,
        // every loop has a bound from such a table, and the tests run the same shaders with the checks on.
        let module = unsafe { device.create_shader_module_trusted(module, checks) };
        let info = pollster::block_on(module.get_compilation_info());
        if let Some(fault) = info.messages.iter().find(|m| m.message_type == wgpu::CompilationMessageType::Error) {
            return Err(Error::Device(format!(
                "the shader `{}` does not compile: {}",
                description.name, fault.message
            )));
        }

        let storage = |access| wgpu::BufferBindingType::Storage { read_only: access == Access::Read };
        let kinds = description.bindings.iter().map(|binding| storage(binding.access));
        let entries: Vec<_> = (0..)
            .zip([wgpu::BufferBindingType::Uniform].into_iter().chain(kinds))
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                count: None,
            })
            .collect();
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], immediate_size: 0 };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        self.context.check()?;
        self.pipelines.insert(source, pipeline.clone());
        Ok(pipeline)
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

impl Backend for Gpu {
    fn field_limit(&self) -> u64 {
        self.settings.field_limit.unwrap_or(u64::MAX)
    }

    fn allocate(&mut self, field: Field) -> Result<()> {
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        self.buffers.push(self.context.buffer(field.name, field.bytes(), usage)?);
        Ok(())
    }

    fn write(&mut self, field: Field, values: Values) -> Result<()> {
        transfer::upload(&self.context, &self.buffers[field.id], field, &values)
    }

    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        transfer::download(&self.context, &self.buffers, requests)
    }

    fn prepare(&mut self, kernel: &Kernel) -> Result<()> {
        let description = kernel.describe();
        let pipeline = self.pipeline(&description)?;
        let bytes = self.parameter_bytes(&description);
        let parameters = self.context.buffer("parameters", bytes.len() as u64, Usage::UNIFORM | Usage::COPY_DST)?;
        self.context.queue.write_buffer(&parameters, 0, &bytes);
        let fields = description.bindings.iter().map(|binding| &self.buffers[binding.field.id]);
        let entries: Vec<_> = (0..)
            .zip([&parameters].into_iter().chain(fields))
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bind_group = self.context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(description.name),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let count = description.threads.div_ceil(WORKGROUP);
        let folds = count.div_ceil(MOST_WORKGROUPS);
        self.dispatches.push(Dispatch {
            pipeline,
            bind_group,
            workgroups: [count.div_ceil(folds) as u32, folds as u32],
        });
        self.context.check()
    }

    fn run(&mut self, launches: &[Launch]) -> Result<()> {
        for launches in launches.chunks(SUBMISSION) {
            if let Some(timer) = &mut self.timer {
                timer.run(&self.context, launches, |launch, pass| self.dispatches[launch.0].record(pass))?;
                continue;
            }
            let mut encoder = self.context.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            launches.iter().for_each(|launch| self.dispatches[launch.0].record(&mut pass));
            drop(pass);
            self.in_flight.push_back(self.context.submit(encoder)?);
            if self.in_flight.len() > IN_FLIGHT {
                self.context.wait_for(self.in_flight.pop_front())?;
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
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

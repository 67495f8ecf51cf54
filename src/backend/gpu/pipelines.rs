//! Compiles each shader on a thread of its own, while the set-up goes on.

use std::collections::HashMap;
use std::thread::{self, JoinHandle};

use super::context::Context;
use super::shader::finished;
use crate::backend::Widths;
use crate::backend::description::{Access, Description};
use crate::{Error, Result};

/// A pipeline that may still be compiling. Fields can be bound to it already.
#[derive(Clone)]
pub struct Requested {
    pub index: usize,
    pub layout: wgpu::BindGroupLayout,
}

/// The error says what the GPU cannot do.
type Compiled = std::result::Result<wgpu::ComputePipeline, String>;

pub struct Pipelines {
    checks: wgpu::ShaderRuntimeChecks,
    /// By source text, which is the same for every block, and by its kind of double-single.
    requested: HashMap<(String, [bool; 2]), Requested>,
    ready: Vec<wgpu::ComputePipeline>,
    /// The pipelines still compiling, whose indices follow those of the ready ones.
    compiling: Vec<JoinHandle<Compiled>>,
}

impl Pipelines {
    pub fn new(checked: bool) -> Self {
        let checks = wgpu::ShaderRuntimeChecks::all(checked);
        Self { checks, requested: HashMap::new(), ready: Vec::new(), compiling: Vec::new() }
    }

    pub fn request(
        &mut self,
        context: &Context,
        description: &Description,
        source: String,
        widths: Widths,
    ) -> Result<Requested> {
        let key = (source, [widths.is_double_single, widths.is_fused]);
        if let Some(requested) = self.requested.get(&key) {
            return Ok(requested.clone());
        }
        let checks = if description.foreign.is_some() { wgpu::ShaderRuntimeChecks::checked() } else { self.checks };
        let (device, name) = (context.device.clone(), description.name);
        let requested = Requested { index: self.requested.len(), layout: bind_group_layout(&device, description) };
        let (text, layout) = (key.0.clone(), requested.layout.clone());
        let started = thread::Builder::new().spawn(move || {
            let compiled = finished(&text, widths).and_then(|text| compile(&device, name, text, &layout, checks));
            compiled.map_err(|cause| format!("cannot compile the shader `{name}`: {cause}"))
        });
        self.compiling.push(started.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?);
        self.requested.insert(key, requested.clone());
        Ok(requested)
    }

    /// Waits for all that were requested, and lends them by index. One failure fails the context for good.
    pub fn finish(&mut self, context: &Context) -> Result<&[wgpu::ComputePipeline]> {
        for thread in self.compiling.drain(..) {
            match thread.join().unwrap_or_else(|_| Err("cannot compile a shader: the compiler crashed".into())) {
                Ok(pipeline) => self.ready.push(pipeline),
                Err(failure) => context.fail(&failure),
            }
        }
        context.check().map(|()| &self.ready[..])
    }
}

impl Drop for Pipelines {
    /// A driver may crash if the process exits while it compiles.
    fn drop(&mut self) {
        self.compiling.drain(..).for_each(|thread| _ = thread.join());
    }
}

fn bind_group_layout(device: &wgpu::Device, description: &Description) -> wgpu::BindGroupLayout {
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
    device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(description.name), entries: &entries })
}

fn compile(
    device: &wgpu::Device,
    name: &str,
    source: String,
    group: &wgpu::BindGroupLayout,
    checks: wgpu::ShaderRuntimeChecks,
) -> Compiled {
    let label = Some(name);
    // It keeps wgpu's own report, which lacks the cause, from being the context's first failure.
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let module = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
    // SAFETY: the checks cost a factor of four. Every index that a shader follows passed `Device::indices`,
    // every loop has a bound from such a table, and the tests run the same shaders with the checks on.
    // A caller's own WGSL always keeps them.
    let module = unsafe { device.create_shader_module_trusted(module, checks) };
    let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(group)], immediate_size: 0 };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&layout)),
        module: &module,
        entry_point: Some("main"),
        // Each kernel writes its workgroup memory before it reads it.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    let refusal = pollster::block_on(scope.pop()).map(|error| error.to_string());
    let messages = pollster::block_on(module.get_compilation_info()).messages;
    let fault = messages.into_iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error);
    fault.map(|fault| fault.message).or(refusal).map_or(Ok(pipeline), Err)
}

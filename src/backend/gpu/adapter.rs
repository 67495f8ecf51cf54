//! The adapters on this machine, what each can do, and which to take.

use std::sync::{Arc, LazyLock, OnceLock};

use serde::Serialize;

use super::heap;
use crate::{Error, InputError, Ranks, Result};

/// What a shader may use beyond plain WGSL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Features {
    /// Double precision. Without it, a run is in double-single or in f32.
    pub f64: bool,
    /// Atomic adds of 64-bit integers. Without them, a fixed-point sum takes two 32-bit adds.
    pub i64_atomics: bool,
    /// Atomic adds of f32. Without them, a sum takes a compare-and-swap loop.
    pub f32_atomics: bool,
}

impl Features {
    /// Everything.
    pub const ALL: Self = Self { f64: true, i64_atomics: true, f32_atomics: true };
    /// Plain WGSL.
    pub const NONE: Self = Self { f64: false, i64_atomics: false, f32_atomics: false };

    const I64_ATOMICS: wgpu::Features = wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS);

    /// Those that both have.
    pub fn and(self, other: Self) -> Self {
        Self::from_wgpu(self.to_wgpu() & other.to_wgpu())
    }

    fn from_wgpu(features: wgpu::Features) -> Self {
        Self {
            f64: features.contains(wgpu::Features::SHADER_F64),
            i64_atomics: features.contains(Self::I64_ATOMICS),
            f32_atomics: features.contains(wgpu::Features::SHADER_FLOAT32_ATOMIC),
        }
    }

    pub(super) fn to_wgpu(self) -> wgpu::Features {
        let mut features = wgpu::Features::empty();
        features.set(wgpu::Features::SHADER_F64, self.f64);
        features.set(Self::I64_ATOMICS, self.i64_atomics);
        features.set(wgpu::Features::SHADER_FLOAT32_ATOMIC, self.f32_atomics);
        features
    }
}

/// What stands behind an adapter, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AdapterKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the host's.
    Integrated,
    /// A GPU of a virtual machine, or of a kind that its driver does not tell.
    Virtual,
    /// A program on the CPU, such as llvmpipe.
    Software,
}

impl AdapterKind {
    pub(crate) fn shares_host_memory(self) -> bool {
        matches!(self, Self::Integrated | Self::Software)
    }
}

/// What only a trial on an adapter can tell.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Findings {
    /// Whether double-single keeps its digits.
    pub has_double_single: bool,
    /// Whether it does so with fused products too.
    pub is_fused: bool,
    /// Whether it is clearly faster than the GPU's own f64.
    pub is_slow_at_f64: bool,
}

/// A GPU, as one graphics interface offers it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// The name that its driver gives.
    pub name: String,
    /// Hardware or software.
    pub kind: AdapterKind,
    /// Vulkan, Metal or DX12.
    pub interface: String,
    /// The driver and its version.
    pub driver: String,
    /// What its shaders may use.
    #[serde(flatten)]
    pub features: Features,
    /// Whether it can time kernels.
    pub timestamps: bool,
    /// The most bytes in one array. Larger meshes are cut into blocks.
    pub binding_limit: u64,
    /// The bytes of its own memory, where that is known. An integrated or software adapter has none.
    pub memory: Option<u64>,
    #[serde(skip)]
    pub(super) handle: wgpu::Adapter,
    /// The caller's own device, if it gave one. Otherwise each solver and context opens its own.
    #[serde(skip)]
    pub(super) opened: Option<(wgpu::Device, wgpu::Queue)>,
    /// What `probe.rs` has found, once it is asked.
    #[serde(skip)]
    pub(super) findings: Arc<OnceLock<Findings>>,
}

/// It lasts as long as the process, and so keeps the drivers loaded. NVIDIA's leaves a destructor in each thread that has
/// called it, which would crash if that thread ended after the driver was unloaded.
static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let defaults = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    wgpu::Instance::new(defaults.with_env())
});

impl Adapter {
    /// Every adapter, best first. wgpu's environment variables count, such as `WGPU_BACKEND`.
    pub fn all() -> Vec<Self> {
        let handles = pollster::block_on(INSTANCE.enumerate_adapters(wgpu::Backends::PRIMARY));
        let mut adapters: Vec<_> = handles.into_iter().map(Self::new).collect();
        adapters.sort_by_key(|adapter| (adapter.kind, !adapter.features.f64));
        adapters
    }

    /// The best adapter whose name holds `name`, in any case; with no name, the best hardware GPU.
    pub fn find(name: Option<&str>) -> Result<Self> {
        Self::find_for(name, &Ranks::ALONE)
    }

    /// As [`find`](Self::find). The ranks of a node take its equally good adapters in turn.
    pub fn find_for(name: Option<&str>, ranks: &Ranks) -> Result<Self> {
        let all = Self::all();
        let wanted = |adapter: &&Self| match name {
            Some(name) => adapter.name.to_lowercase().contains(&name.to_lowercase()),
            None => adapter.kind != AdapterKind::Software,
        };
        let class = |adapter: &&Self| (adapter.kind, adapter.features, adapter.interface.clone());
        if let Some(adapter) = in_turn(all.iter().filter(wanted).collect(), class, ranks.rank_on_node()) {
            return Ok(adapter.clone());
        }
        let names = all.iter().map(|adapter| format!("`{}`", adapter.name)).collect::<Vec<_>>().join(", ");
        Err(match name {
            _ if all.is_empty() => {
                Error::Device("no GPU was found: install its Vulkan driver, or run on the CPU".into())
            }
            Some(name) => {
                InputError::new(format!("no adapter is called `{name}`")).with_help(format!("there is {names}")).into()
            }
            None => Error::Device(format!(
                "no hardware GPU was found: run on the CPU, or name a software adapter ({names})"
            )),
        })
    }

    /// What to ask of `adapter` for [`with_device`](Self::with_device): all its limits, and the features that help.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            required_features: Features::from_wgpu(adapter.features()).to_wgpu(),
            required_limits: adapter.limits(),
            // With the default, a field of over 128 MiB can take 256 by itself.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }
    }

    /// Works on a device that the caller has opened on `adapter`, with the features that it was given.
    ///
    /// Its handlers stay the caller's, so a failure that no call of this library causes goes to those.
    ///
    /// # Errors
    ///
    /// If a shader on the device may bind too few buffers, as with wgpu's default limits.
    pub fn with_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        const MAX_BINDINGS: u32 = 30;
        let (limits, needed) =
            (device.limits(), adapter.limits().max_storage_buffers_per_shader_stage.min(MAX_BINDINGS));
        if limits.max_storage_buffers_per_shader_stage < needed {
            let error = InputError::new(format!("the device lets a shader bind fewer than {needed} storage buffers"));
            return Err(error.with_help("open it with `Adapter::device_descriptor`").into());
        }
        Ok(Self {
            features: Features::from_wgpu(device.features()),
            timestamps: device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            binding_limit: binding_limit(&limits),
            opened: Some((device, queue)),
            ..Self::new(adapter)
        })
    }

    /// The bytes of its [`memory`](Self::memory) that nothing holds now.
    pub fn free_memory(&self) -> Option<u64> {
        self.memory.map(|memory| heap::largest(&self.handle).map_or(memory, |heap| heap.free.min(memory)))
    }

    fn new(handle: wgpu::Adapter) -> Self {
        let (info, limits) = (handle.get_info(), handle.limits());
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => AdapterKind::Virtual,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
        };
        Self {
            kind,
            interface: format!("{:?}", info.backend),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            name: info.name,
            features: Features::from_wgpu(handle.features()),
            timestamps: handle.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            binding_limit: binding_limit(&limits),
            memory: heap::largest(&handle).filter(|_| !kind.shares_host_memory()).map(|heap| heap.size),
            handle,
            opened: None,
            findings: Arc::default(),
        }
    }
}

/// Drivers compute byte offsets in 32 bits.
fn binding_limit(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
}

/// Picks round robin among the candidates that are of the first one's class.
fn in_turn<T, Class: PartialEq>(mut candidates: Vec<T>, class: impl Fn(&T) -> Class, turn: usize) -> Option<T> {
    let best = class(candidates.first()?);
    candidates.retain(|candidate| class(candidate) == best);
    Some(candidates.swap_remove(turn % candidates.len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn ranks_take_the_best_kind_of_adapter_in_turn() {
        let taken = [0, 1, 2, 3].map(|turn| super::in_turn(vec![10, 11, 12, 20], |it| it / 10, turn));
        assert_eq!(taken, [10, 11, 12, 10].map(Some));
    }
}

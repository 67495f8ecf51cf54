//! The options that choose and open a backend: the CPU or a GPU.

use super::Problem;
use crate::Result;
use crate::backend::cpu::Cpu;
use crate::backend::gpu::{Gpu, Settings};
use crate::backend::{Adapter, Backend, Features, ShaderLog, Widths};
use crate::case::Case;
use crate::discretization::scheme::{F64Support, Scheme};

/// A smaller mesh waits for launches and not for arithmetic, so the longer shaders of double-single would gain it nothing.
const MIN_CELLS_FOR_SLOW_F64: usize = 100_000;

/// How to run a solver. The default is the CPU.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The GPU to run on, or none for the CPU.
    pub adapter: Option<Adapter>,
    /// Threads for the CPU's kernels. Without it, they run on the caller's rayon pool.
    pub threads: Option<usize>,
    /// Times each launch on a GPU, which slows the run.
    pub profile: bool,
    /// The most bytes in one array, if less than the backend allows. The mesh is cut into blocks to fit.
    pub binding_limit: Option<u64>,
    /// What shaders may use, of what the adapter has.
    pub features: Features,
    /// Keeps wgpu's bounds checks in the shaders, at several times the cost.
    pub checked_shaders: bool,
    /// Gets the shader of each kernel that is used. On the CPU, those are what a GPU with the `features` would compile.
    pub shader_log: Option<ShaderLog>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            adapter: None,
            threads: None,
            profile: false,
            binding_limit: None,
            features: Features::ALL,
            checked_shaders: false,
            shader_log: None,
        }
    }
}

impl Options {
    /// The defaults, on this adapter or else the CPU.
    pub fn on(adapter: Option<Adapter>) -> Self {
        Self { adapter, ..Self::default() }
    }

    pub(crate) fn usable_features(&self) -> Features {
        self.adapter.as_ref().map_or(Features::ALL, |adapter| adapter.features.and(self.features))
    }

    /// As if any f64 were fast. That changes neither the memory of a run nor what is refused.
    pub(crate) fn scheme(&self, case: &Case) -> Result<Scheme> {
        Scheme::new(case, if self.usable_features().f64 { F64Support::Fast } else { F64Support::Missing })
    }

    /// What a run takes. All ranks go by the worst of their GPUs.
    pub(crate) fn scheme_for(&self, problem: &Problem) -> Result<Scheme> {
        let (case, ranks, adapter) = (&problem.case, problem.mesh.ranks(), self.adapter.as_ref());
        // The GPU is tried only if the outcome would change the precision.
        let precision = |support| Scheme::new(case, support).ok().map(|scheme| scheme.precision);
        let support = if ranks.any(!self.usable_features().f64)? {
            let matters = precision(F64Support::Missing) != precision(F64Support::OnlyF32);
            let is_wrong = ranks.any(matters && adapter.is_some_and(|it| !it.findings().has_double_single))?;
            if is_wrong { F64Support::OnlyF32 } else { F64Support::Missing }
        } else {
            let matters = precision(F64Support::Fast) != precision(F64Support::Slow)
                && problem.mesh.cells() >= MIN_CELLS_FOR_SLOW_F64;
            let is_slow = ranks.any(matters && adapter.is_some_and(|it| it.findings().is_slow_at_f64))?;
            if is_slow { F64Support::Slow } else { F64Support::Fast }
        };
        Scheme::new(case, support)
    }

    pub(crate) fn cpu(&self, widths: Widths) -> Result<Cpu> {
        Cpu::new(widths, self.threads, self.binding_limit)
    }

    pub(crate) fn gpu(&self, adapter: &Adapter, widths: Widths) -> Result<Gpu> {
        let features = self.usable_features();
        let settings = Settings {
            widths,
            features: Features { f64: features.f64 && !widths.is_double_single, ..features },
            field_limit: self.binding_limit,
            checked_shaders: self.checked_shaders,
            timed: self.profile,
        };
        Gpu::new(adapter, settings)
    }

    pub(crate) fn backend(&self, widths: Widths) -> Result<Box<dyn Backend>> {
        let (backend, widths): (Box<dyn Backend>, _) = match &self.adapter {
            Some(adapter) => (Box::new(self.gpu(adapter, widths)?), adapter.own_widths(widths)),
            None => (Box::new(self.cpu(widths)?), widths),
        };
        Ok(match &self.shader_log {
            Some(log) => log.around(backend, widths, self.usable_features().and(self.features)),
            None => backend,
        })
    }
}

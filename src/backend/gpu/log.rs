//! Keeps the shaders that a GPU would compile for some work, whichever backend does it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use naga::back::{hlsl, msl};

use super::{Features, shader};
use crate::backend::{AnyKernel, Backend, Field, Launch, Piece, Take, Values, Widths};
use crate::ranks::Parcel;
use crate::{Error, Result};

/// One variant of a kernel, as a GPU gets it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// The kernel's name, as in a [`Profile`](crate::backend::Profile).
    pub kernel: &'static str,
    /// The whole of it. Its entry point is `main`.
    pub wgsl: String,
}

impl Shader {
    /// As wgpu translates it for Metal, but with no places for its bindings. It fails on f64.
    pub fn to_metal(&self) -> Result<String> {
        let (module, info) = shader::validate(&self.wgsl)?;
        let options =
            msl::Options { lang_version: (3, 0), zero_initialize_workgroup_memory: false, ..Default::default() };
        let translated = msl::write_string(&module, &info, &options, &Default::default());
        translated.map(|(text, _)| text).map_err(|error| self.refusal("Metal", error))
    }

    /// As wgpu translates it for DX12, in shader model 5.1.
    pub fn to_hlsl(&self) -> Result<String> {
        let (module, info) = shader::validate(&self.wgsl)?;
        // wgpu passes the count of workgroups in a buffer of its own.
        let special_constants_binding = Some(hlsl::BindTarget { space: 1, ..Default::default() });
        let options =
            hlsl::Options { special_constants_binding, zero_initialize_workgroup_memory: false, ..Default::default() };
        let mut text = String::new();
        let translated = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
        translated.map(|_| text).map_err(|error| self.refusal("HLSL", error))
    }

    fn refusal(&self, language: &str, cause: impl std::fmt::Display) -> Error {
        Error::Device(format!("the shader `{}` cannot be translated to {language}: {cause}", self.kernel))
    }
}

/// Collects each distinct shader of the solvers and contexts whose [`Options`](crate::solver::Options) hold it.
/// Its clones share their contents.
#[derive(Debug, Clone, Default)]
pub struct ShaderLog(Arc<Mutex<Vec<Shader>>>);

impl ShaderLog {
    /// In the order of first use.
    pub fn shaders(&self) -> Vec<Shader> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Shader>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn around(&self, backend: Box<dyn Backend>, widths: Widths, features: Features) -> Box<dyn Backend> {
        Box::new(Logged { backend, log: self.clone(), widths, features, sources: HashSet::new() })
    }
}

struct Logged {
    backend: Box<dyn Backend>,
    log: ShaderLog,
    widths: Widths,
    features: Features,
    /// Those that it has finished, which takes long in double-single.
    sources: HashSet<String>,
}

impl Backend for Logged {
    fn prepare(&mut self, launch: Launch, kernel: &Arc<dyn AnyKernel>) -> Result<()> {
        let description = kernel.description();
        let source = shader::source(&description, self.widths, self.features)?;
        if self.sources.insert(source.clone()) {
            let wgsl = shader::finished(&source, self.widths).map_err(Error::Device)?;
            let (shader, mut shaders) = (Shader { kernel: description.name, wgsl }, self.log.lock());
            if !shaders.contains(&shader) {
                shaders.push(shader);
            }
        }
        self.backend.prepare(launch, kernel)
    }

    fn field_limit(&self) -> u64 {
        self.backend.field_limit()
    }

    fn free_memory(&self) -> u64 {
        self.backend.free_memory()
    }

    fn allocate(&mut self, field: Field) -> Result<()> {
        self.backend.allocate(field)
    }

    fn write(&mut self, field: Field, values: Values) -> Result<()> {
        self.backend.write(field, values)
    }

    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        self.backend.read(requests)
    }

    fn fill(&mut self, pieces: &[Piece], take: &mut Take) -> Result<()> {
        self.backend.fill(pieces, take)
    }

    fn lend(&mut self, pieces: &[Piece]) -> Result<Parcel> {
        self.backend.lend(pieces)
    }

    fn forget(&mut self, launch: Launch) {
        self.backend.forget(launch);
    }

    fn run(&mut self, launches: &[Launch]) -> Result<()> {
        self.backend.run(launches)
    }

    fn wait(&mut self) -> Result<()> {
        self.backend.wait()
    }

    fn truncate(&mut self, fields: usize, launches: usize) {
        self.backend.truncate(fields, launches);
    }

    fn seconds(&self, launch: Launch) -> Option<f64> {
        self.backend.seconds(launch)
    }
}

//! `faceflux shaders`: writes the shaders that a GPU would compile for a case.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use crate::backend::{Features, ShaderLog};
use crate::case::Precision;
use crate::discretization::scheme::{F64Support, Scheme};
use crate::solver::{Options, Solver};
use crate::{Error, Result};
use clap::{Args, ValueEnum};

use super::arguments::{CaseArguments, load};
use super::say;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    case: CaseArguments,
    /// The folder for the files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What to write them in
    #[arg(long, default_value = "wgsl")]
    language: Language,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    /// As wgpu gets them
    Wgsl,
    /// Translated for Metal, with no f64
    Metal,
    /// Translated for DX12, with no f64
    Hlsl,
}

pub fn run(Arguments { case, out, language }: Arguments) -> Result<()> {
    let case = match language {
        Language::Wgsl => case.read(&[])?,
        _ => {
            let precision = Scheme::new(&case.load(&[])?, F64Support::Missing)?.precision;
            case.read(&[format!("numerics.precision={}", precision.name())])?
        }
    };
    let (log, mut options) = (ShaderLog::default(), Options::default());
    options.shader_log = Some(log.clone());
    // These are for any GPU, so they use nothing beyond plain WGSL.
    let is_plain = matches!(case.numerics().precision, Precision::F32 | Precision::DoubleSingle);
    options.features = if is_plain { Features::NONE } else { Features::ALL };
    Solver::new(load(case, &options, &out, None)?, &options)?;

    fs::create_dir_all(&out).map_err(Error::writing(&out))?;
    let (shaders, mut variants) = (log.shaders(), HashMap::new());
    for shader in &shaders {
        let (text, ending) = match language {
            Language::Wgsl => (shader.wgsl.clone(), "wgsl"),
            Language::Metal => (shader.to_metal()?, "metal"),
            Language::Hlsl => (shader.to_hlsl()?, "hlsl"),
        };
        let variant = variants.entry(shader.kernel).and_modify(|count| *count += 1).or_insert(1);
        let path = out.join(format!("{}_{variant}.{ending}", shader.kernel));
        fs::write(&path, text).map_err(Error::writing(&path))?;
    }
    say(format!("{} shaders are in {}", shaders.len(), out.display()));
    Ok(())
}

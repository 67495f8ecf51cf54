//! Builds a problem on several MPI ranks, each of which holds one part of the mesh.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use tempfile::TempPath;

use super::{Problem, pair_up, prepare, scale, unscaled_mesh};
use crate::case::{Case, MeshSource};
use crate::mesh::{Declared, PartitionedFile};
use crate::{Error, InputError, Ranks, Result};

/// From this many cells, a run advises converting its mesh beforehand. Fewer take only a second or two.
const WORTH_CONVERTING: usize = 1_000_000;

impl Problem {
    /// As [`new`](Self::new), with each rank reading its own part of an `.h5` mesh.
    ///
    /// Rank 0 first converts any other mesh. That file lies in `scratch`, which all ranks must see, until they have
    /// read it.
    pub fn spread(case: Case, ranks: &Ranks, scratch: &Path) -> Result<Self> {
        if ranks.count() == 1 {
            return Self::new(case);
        }
        let mut converted = None;
        let (path, declared, was_converted) = match &case.mesh.source {
            MeshSource::File(path) if PartitionedFile::is_at(path, ranks)? => {
                (path.clone(), Declared::default(), false)
            }
            _ => {
                let told = ranks.by_first(|| {
                    let (file, declared) = converted.insert(convert(&case, scratch)?);
                    let name = file.file_name().unwrap_or_default().to_string_lossy();
                    Ok(serde_json::to_vec(&(name, declared)).expect("these are plain data"))
                })?;
                let (name, declared): (String, _) = serde_json::from_slice(&told).expect("rank 0 wrote this");
                (scratch.join(name), declared, true)
            }
        };
        let mut mesh = ranks.together(|| {
            let file = PartitionedFile::open(&path)?;
            let mut surface = file.surface()?;
            surface.declared.unit = declared.unit;
            let pairs = scale(&case, &mut surface).and_then(|()| pair_up(&case, &mut surface))?;
            file.part(ranks, &surface, &pairs)
        })?;
        drop(converted);
        mesh.declared = Declared { zones: mesh.declared.zones, ..declared };
        scale(&case, &mut mesh)?;
        Ok(Self { scratch: scratch.to_owned(), was_converted, ..Self::with_scaled_mesh(case, mesh)? })
    }

    /// As [`new`](Self::new), on the one rank of a [loopback](Ranks::loopback).
    pub(crate) fn looped_back(case: Case, ranks: &Ranks) -> Result<Self> {
        let mut mesh = unscaled_mesh(&case)?;
        let (digest, pairs) = scale(&case, &mut mesh).and_then(|()| prepare(&case, &mut mesh))?;
        if pairs.is_empty() {
            return Err(InputError::new("a loopback needs a periodic pair, whose ghosts it sends").into());
        }
        mesh.loop_back(ranks, &pairs);
        Self::on(case, Arc::new(mesh), digest, pairs, None)
    }

    pub(crate) fn cost_of_converting(&self) -> Option<String> {
        let advice =
            "rank 0 had to hold the whole mesh: with a fresh .h5 from `mesh convert`, each rank reads only its part";
        (self.was_converted && self.mesh.whole_cells() >= WORTH_CONVERTING).then(|| advice.to_owned())
    }
}

/// Writes the mesh as an `.h5` file, which is deleted when its path is dropped. It is not scaled.
fn convert(case: &Case, folder: &Path) -> Result<(TempPath, Declared)> {
    let mesh = unscaled_mesh(case)?;
    let file = fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix("mesh_").suffix(".h5").tempfile_in(folder));
    let path = file.map_err(Error::writing(folder))?.into_temp_path();
    mesh.write_for_ranks(&path).map(|()| (path, mesh.declared))
}

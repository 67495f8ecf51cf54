//! Tells whether a file's pieces are still those of its mesh. If it was edited, ranks would else solve on the old one.

use hdf5::Group;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::hdf;

/// The attribute of the pieces' group.
pub const SEAL: &str = "mesh_hash";
/// What the pieces repeat.
const DATASETS: [&str; 9] = [
    "nodes",
    "cell_types",
    "cell_nodes",
    "cell_nodes_counts",
    "polyhedron_faces",
    "polyhedron_corners",
    "polyhedron_corners_counts",
    "boundary_nodes",
    "boundary_nodes_counts",
];
/// Rows in one term of the hash.
const BLOCK: usize = 1 << 15;

/// The hash is a wrapping sum over blocks, so that each of several ranks need read only its share of them.
pub fn share_of_hash(file: &Group, rank: usize, ranks: usize) -> hdf5::Result<u64> {
    let mut sum = 0u64;
    for (index, name) in (0u64..).zip(DATASETS) {
        let shape = file.dataset(name)?.shape();
        let (rows, width) = (shape.first().copied().unwrap_or(0), if name == "nodes" { 3 } else { 1 });
        for first in (0..rows).step_by(BLOCK).skip(rank).step_by(ranks) {
            let numbers = hdf::fetch_rows::<f64>(file, name, width, std::iter::once(first..rows.min(first + BLOCK)))?;
            sum = sum.wrapping_add(xxh3_64_with_seed(bytemuck::cast_slice(&numbers), index << 48 | first as u64));
        }
    }
    Ok(sum)
}

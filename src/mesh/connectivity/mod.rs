//! What a solver derives from a mesh's faces: the order of the cells, their neighbours, stencils, blocks and lines.

pub mod adjacency;
pub mod agglomeration;
pub mod block;
pub mod graph;
pub mod least_squares;
pub mod lines;
pub mod mirror;
pub mod ordering;
pub mod stencil;
mod wall_mapping;

//! A mesh from a caller's arrays.

use ndarray::ArrayView2;

use super::{FaceGroup, Mesh, MeshData, Shape};
use crate::math::Vec3;
use crate::{InputError, Result};

impl Mesh {
    /// From `nodes` with 2 or 3 coordinates, runs of `cells` of one shape each, and named runs of boundary faces.
    ///
    /// Cells and faces are rows of nodes, counted from 0, and cells are numbered as they come. Boundaries of one name are
    /// joined. For polyhedra, fill a [`MeshData`].
    ///
    /// ```
    /// use faceflux::mesh::{Mesh, Shape};
    /// use faceflux::ndarray::array;
    ///
    /// let nodes = array![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    /// let (triangles, floor) = (array![[0, 1, 2], [0, 2, 3]], array![[0, 1]]);
    /// let mesh = Mesh::from_arrays(nodes.view(), &[(Shape::Triangle, triangles.view())], &[("floor", floor.view())])?;
    /// assert_eq!((mesh.cells(), mesh.volume(), &mesh.boundaries()[1].name[..]), (2, 1.0, "unnamed"));
    /// # Ok::<(), faceflux::Error>(())
    /// ```
    pub fn from_arrays(
        nodes: ArrayView2<f64>,
        cells: &[(Shape, ArrayView2<u32>)],
        boundaries: &[(&str, ArrayView2<u32>)],
    ) -> Result<Self> {
        if !matches!(nodes.ncols(), 2 | 3) {
            return Err(InputError::new(format!("a node has 2 or 3 coordinates, not {}", nodes.ncols())).into());
        }
        let points = nodes.rows().into_iter().map(|it| Vec3::new(it[0], it[1], it.get(2).copied().unwrap_or(0.0)));
        let lists = |rows: &ArrayView2<u32>| rows.rows().into_iter().map(|row| row.to_vec()).collect();
        Self::new(MeshData {
            dimension: cells.first().map_or(nodes.ncols(), |(shape, _)| shape.dimension()),
            nodes: points.collect(),
            shapes: cells.iter().flat_map(|(shape, rows)| std::iter::repeat_n(*shape, rows.nrows())).collect(),
            cell_nodes: cells.iter().flat_map(|(_, rows)| rows.rows()).map(|row| row.into_iter().copied()).collect(),
            groups: boundaries.iter().map(|(name, faces)| FaceGroup::new(*name, lists(faces))).collect(),
            ..MeshData::default()
        })
    }
}

//! Cells or faces as VTK lists them, and its XML format for that.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::math::{Ragged, Vec3};
use crate::mesh::shape::vtk_face_type;
use crate::mesh::{Mesh, Shape};
use crate::ranks::{Array, Collation, Numbering};
use crate::{Result, file};

/// VTK 9.7 reversed the winding of its ordinary wedge, so one version or another gives any of those a negative volume.
/// With six nodes this is the same cell, and every version winds it alike.
const LAGRANGE_WEDGE: u8 = 73;

/// This rank's part of a grid.
pub struct Grid {
    pub point_rows: Numbering,
    pub cell_rows: Numbering,
    points: Vec<Vec3>,
    cells: Ragged<u32>,
    types: Vec<u8>,
    /// Of all polyhedra, and where each cell's start among them.
    faces: Ragged<u32>,
    first_faces: Vec<usize>,
}

/// What every format has of a grid.
pub struct GridArrays {
    pub points: Array<f64>,
    pub types: Array<u8>,
    pub nodes: Array<i64>,
    pub node_counts: Array<i64>,
    pub has_polyhedra: bool,
}

/// `width` numbers for each cell of a grid.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CellField {
    /// As in the result files.
    pub name: &'static str,
    /// 1, or 3 for a vector.
    pub width: usize,
    /// Cell after cell.
    pub values: Vec<f64>,
}

/// A grid as VTK takes it in memory.
pub struct VtkCells {
    /// Those that the cells use.
    pub points: Vec<Vec3>,
    /// For each cell, the count of what follows, and then its nodes or a polyhedron's faces.
    pub stream: Vec<i64>,
    /// VTK's number for each cell's kind.
    pub types: Vec<u8>,
}

impl Mesh {
    /// Its cells, or else its boundary faces.
    #[doc(hidden)]
    pub fn vtk_cells(&self, of_boundary: bool) -> VtkCells {
        let grid =
            if of_boundary { Grid::of_faces(self, self.interior_faces..self.faces()) } else { Grid::of_mesh(self) };
        let mut stream = Vec::new();
        for cell in 0..grid.types.len() {
            let faces: Vec<_> = grid.face_stream(cell).collect();
            let own = if faces.is_empty() { grid.numbers(&grid.cells[cell]).collect() } else { faces };
            stream.extend([own.len() as i64].into_iter().chain(own));
        }
        VtkCells { points: grid.points, stream, types: grid.types }
    }
}

impl CellField {
    pub(crate) fn scalars(name: &'static str, cells: usize, value: impl Fn(usize) -> f64 + Sync) -> Self {
        Self { name, width: 1, values: (0..cells).into_par_iter().map(&value).collect() }
    }

    pub(crate) fn vectors(name: &'static str, cells: usize, value: impl Fn(usize) -> Vec3 + Sync) -> Self {
        let vectors: Vec<_> = (0..cells).into_par_iter().map(|cell| value(cell).to_array()).collect();
        Self { name, width: 3, values: vectors.into_flattened() }
    }

    pub(crate) fn array<'a>(&'a self, rows: &'a Numbering, arrays: &mut Collation<'a>) -> Array<f64> {
        arrays.numbers(rows, self.width, &self.values)
    }
}

impl Grid {
    fn new(mesh: &Mesh, cells: impl Iterator<Item = usize>) -> Self {
        let (mut lists, mut faces, mut types, mut first_faces) =
            (Ragged::default(), Ragged::default(), Vec::new(), vec![0]);
        for cell in cells.map(|cell| mesh.cell(cell)) {
            match cell.shape {
                Shape::Prism => lists.push(cell.shape.mirror().iter().map(|&corner| cell.nodes[corner])),
                _ => lists.push(cell.nodes.iter().copied()),
            }
            if cell.shape == Shape::Polyhedron {
                cell.sides().for_each(|side| faces.push(cell.nodes_at(side)));
            }
            types.push(if cell.shape == Shape::Prism { LAGRANGE_WEDGE } else { cell.shape.vtk_type() });
            first_faces.push(faces.len());
        }
        let (point_rows, cell_rows) = (mesh.node_numbering(), mesh.cell_numbering());
        Self { point_rows, cell_rows, points: mesh.nodes.clone(), cells: lists, types, faces, first_faces }
    }

    /// The cells of all ranks.
    pub fn of_mesh(mesh: &Mesh) -> Self {
        Self::new(mesh, 0..mesh.cells())
    }

    pub fn of_cells(mesh: &Mesh, cells: impl Iterator<Item = usize>) -> Self {
        Self::new(mesh, cells).by_itself()
    }

    /// With the mesh's nodes in other places.
    pub fn with_points(self, points: Vec<Vec3>) -> Self {
        Self { points, ..self }
    }

    pub fn of_faces(mesh: &Mesh, faces: Range<usize>) -> Self {
        Self::of_faces_at(mesh, faces, mesh.nodes.clone())
    }

    pub fn of_faces_at(mesh: &Mesh, faces: Range<usize>, points: Vec<Vec3>) -> Self {
        let cells: Ragged<u32> = faces.map(|face| mesh.face_nodes[face].iter().copied()).collect();
        let types = cells.iter().map(|nodes| vtk_face_type(nodes.len())).collect();
        Self { first_faces: vec![0; cells.len() + 1], cells, types, points, ..Self::new(mesh, 0..0) }.by_itself()
    }

    /// With only the points that it uses, and nothing from other ranks.
    fn by_itself(mut self) -> Self {
        let (mut points, mut numbers) = (Vec::new(), vec![None; self.points.len()]);
        for node in self.cells.items_mut().iter_mut().chain(self.faces.items_mut()) {
            *node = *numbers[*node as usize].get_or_insert_with(|| {
                points.push(self.points[*node as usize]);
                points.len() as u32 - 1
            });
        }
        Self { point_rows: Numbering::all(points.len()), cell_rows: Numbering::all(self.cells.len()), points, ..self }
    }

    fn numbers<'a>(&'a self, nodes: &'a [u32]) -> impl ExactSizeIterator<Item = i64> {
        nodes.iter().map(|&node| self.point_rows.number(node as usize) as i64)
    }

    /// The nodes of each face of a polyhedron. Other cells have none.
    pub fn faces_of(&self, cell: usize) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = i64>> {
        (self.first_faces[cell]..self.first_faces[cell + 1]).map(|face| self.numbers(&self.faces[face]))
    }

    /// A polyhedron's count of faces, then each face's count and nodes.
    fn face_stream(&self, cell: usize) -> impl Iterator<Item = i64> {
        let (faces, counted) = (self.faces_of(cell), |count: usize| (count > 0).then_some(count as i64));
        counted(faces.len()).into_iter().chain(faces.flat_map(move |it| counted(it.len()).into_iter().chain(it)))
    }

    pub fn arrays(&self) -> Result<(Collation<'_>, GridArrays)> {
        let (rows, mut arrays) = (&self.cell_rows, Collation::new(&self.cell_rows.ranks));
        let (nodes, node_counts) = arrays.lists(rows, |cell| self.numbers(&self.cells[cell]))?;
        let points = arrays.numbers(&self.point_rows, 3, bytemuck::cast_slice(&self.points));
        let types = arrays.table(rows, 1, |cell| [self.types[cell]]);
        let has_polyhedra = rows.ranks.any(!self.faces.is_empty())?;
        Ok((arrays, GridArrays { points, types, nodes, node_counts, has_polyhedra }))
    }

    pub fn write_vtu(&self, path: &Path, fields: &[CellField]) -> Result<()> {
        let (mut arrays, GridArrays { points, types, nodes, node_counts, has_polyhedra }) = self.arrays()?;
        let streams =
            has_polyhedra.then(|| arrays.lists(&self.cell_rows, |cell| self.face_stream(cell))).transpose()?;
        let values: Vec<_> = fields.iter().map(|field| field.array(&self.cell_rows, &mut arrays)).collect();

        let mut data = Appended::default();
        let points = data.add("Points", "Float64", points, arrays.blocks(points));
        let mut cells = data.add("types", "UInt8", types, arrays.blocks(types));
        cells += &data.add("connectivity", "Int64", nodes, arrays.blocks(nodes));
        cells += &data.add("offsets", "Int64", node_counts, arrays.ends(node_counts, |_, end| end));
        if let Some((streams, lengths)) = streams {
            cells += &data.add("faces", "Int64", streams, arrays.blocks(streams));
            let ends = arrays.ends(lengths, |length, end| if length > 0 { end } else { -1 });
            cells += &data.add("faceoffsets", "Int64", lengths, ends);
        }
        let add_field = |(field, array): (&CellField, _)| data.add(field.name, "Float64", array, arrays.blocks(array));
        let cell_data: String = fields.iter().zip(values).map(add_field).collect();

        let print = |out: &mut io::BufWriter<_>| {
            let order = if cfg!(target_endian = "big") { "BigEndian" } else { "LittleEndian" };
            writeln!(
                out,
                r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{order}" header_type="UInt64">"#
            )?;
            let (point_count, cell_count) = (self.point_rows.whole, self.cell_rows.whole);
            writeln!(out, r#"<UnstructuredGrid><Piece NumberOfPoints="{point_count}" NumberOfCells="{cell_count}">"#)?;
            writeln!(out, "<Points>{points}</Points>\n<Cells>{cells}</Cells>\n<CellData>{cell_data}</CellData>")?;
            write!(out, "</Piece></UnstructuredGrid>\n<AppendedData encoding=\"raw\">_")?;
            data.writers.into_iter().try_for_each(|write| write(out))?;
            writeln!(out, "\n</AppendedData></VTKFile>")
        };
        arrays.lead(|| file::write(path, print))
    }
}

type Writer<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// The arrays that follow a VTU file's XML.
#[derive(Default)]
struct Appended<'a> {
    bytes: usize,
    writers: Vec<Writer<'a>>,
}

impl<'a> Appended<'a> {
    /// Gives the array's tag.
    fn add<T: Pod>(
        &mut self,
        name: &str,
        kind: &str,
        Array { items, width, .. }: Array<T>,
        mut blocks: impl Iterator<Item = std::result::Result<Vec<T>, String>> + 'a,
    ) -> String {
        let (start, bytes) = (self.bytes, items * size_of::<T>());
        self.bytes += size_of::<u64>() + bytes;
        self.writers.push(Box::new(move |out| {
            out.write_all(&(bytes as u64).to_ne_bytes())?;
            blocks.try_for_each(|block| out.write_all(bytemuck::cast_slice(&block.map_err(io::Error::other)?)))
        }));
        format!(
            r#"<DataArray Name="{name}" type="{kind}" NumberOfComponents="{width}" format="appended" offset="{start}"/>"#
        )
    }
}

//! Cells or faces as VTK lists them, and its XML format for that.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use crate::math::{Ragged, Vec3};
use crate::mesh::shape::vtk_face_type;
use crate::mesh::{Mesh, Shape};
use crate::{Result, file};

#[derive(Default)]
pub struct Grid {
    pub points: Vec<Vec3>,
    pub cells: Ragged<u32>,
    pub types: Vec<u8>,
    /// Of all polyhedra, and where each cell's end among them.
    pub faces: Ragged<u32>,
    pub face_ends: Vec<usize>,
}

/// `width` numbers for each cell of a grid.
pub struct CellField {
    pub name: &'static str,
    pub width: usize,
    pub values: Vec<f64>,
}

impl CellField {
    pub fn scalars(name: &'static str, cells: usize, value: impl Fn(usize) -> f64) -> Self {
        Self { name, width: 1, values: (0..cells).map(value).collect() }
    }

    pub fn vectors(name: &'static str, cells: usize, value: impl Fn(usize) -> Vec3) -> Self {
        Self { name, width: 3, values: (0..cells).flat_map(|cell| value(cell).to_array()).collect() }
    }
}

impl Grid {
    pub fn of_cells(mesh: &Mesh, cells: impl Iterator<Item = usize>) -> Self {
        let mut grid = Self { points: mesh.nodes.clone(), ..Self::default() };
        for cell in cells.map(|cell| mesh.cell(cell)) {
            match cell.shape {
                // VTK 9.7 reversed the prism's winding. Earlier versions give these a negative volume.
                Shape::Prism => grid.cells.push(cell.shape.mirror().iter().map(|&corner| cell.nodes[corner])),
                _ => grid.cells.push(cell.nodes.iter().copied()),
            }
            if cell.shape == Shape::Polyhedron {
                cell.sides().for_each(|side| grid.faces.push(cell.nodes_at(side)));
            }
            grid.types.push(cell.shape.vtk_type());
            grid.face_ends.push(grid.faces.len());
        }
        grid
    }

    pub fn of_faces(mesh: &Mesh, faces: Range<usize>) -> Self {
        let cells: Ragged<u32> = faces.map(|face| mesh.face_nodes[face].iter().copied()).collect();
        let types = cells.iter().map(|nodes| vtk_face_type(nodes.len())).collect();
        Self { points: mesh.nodes.clone(), cells, types, ..Self::default() }.compact()
    }

    /// Keeps only the points that are used.
    pub fn compact(mut self) -> Self {
        let (mut points, mut numbers) = (Vec::new(), vec![None; self.points.len()]);
        for node in self.cells.items_mut().iter_mut().chain(self.faces.items_mut()) {
            *node = *numbers[*node as usize].get_or_insert_with(|| {
                points.push(self.points[*node as usize]);
                points.len() as u32 - 1
            });
        }
        Self { points, ..self }
    }

    pub fn write_vtu(&self, path: &Path, fields: &[CellField]) -> Result<()> {
        let connectivity: Vec<i64> = self.cells.items().iter().map(|&node| node.into()).collect();
        let offsets: Vec<i64> = self.cells.offsets()[1..].iter().map(|&offset| offset as i64).collect();
        let (faces, face_offsets) = self.face_streams();

        let (mut blocks, mut offset): (Vec<&[u8]>, _) = (Vec::new(), 0);
        let mut array = |name: &str, kind: &str, width: usize, bytes| {
            blocks.push(bytes);
            let start = offset;
            offset += size_of::<u64>() + bytes.len();
            format!(
                r#"<DataArray Name="{name}" type="{kind}" NumberOfComponents="{width}" format="appended" offset="{start}"/>"#
            )
        };
        let points = array("Points", "Float64", 3, bytemuck::cast_slice(&self.points));
        let mut cells = array("types", "UInt8", 1, &self.types);
        let lists =
            [("connectivity", &connectivity), ("offsets", &offsets), ("faces", &faces), ("faceoffsets", &face_offsets)];
        for (name, list) in &lists[..if self.faces.is_empty() { 2 } else { 4 }] {
            cells += &array(name, "Int64", 1, bytemuck::cast_slice(list));
        }
        let data: String =
            fields.iter().map(|it| array(it.name, "Float64", it.width, bytemuck::cast_slice(&it.values))).collect();

        file::write(path, |out| {
            let order = if cfg!(target_endian = "big") { "BigEndian" } else { "LittleEndian" };
            writeln!(
                out,
                r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{order}" header_type="UInt64">"#
            )?;
            let (point_count, cell_count) = (self.points.len(), self.cells.len());
            writeln!(out, r#"<UnstructuredGrid><Piece NumberOfPoints="{point_count}" NumberOfCells="{cell_count}">"#)?;
            writeln!(out, "<Points>{points}</Points>\n<Cells>{cells}</Cells>\n<CellData>{data}</CellData>")?;
            write!(out, "</Piece></UnstructuredGrid>\n<AppendedData encoding=\"raw\">_")?;
            for block in blocks {
                out.write_all(&(block.len() as u64).to_ne_bytes()).and_then(|()| out.write_all(block))?;
            }
            writeln!(out, "\n</AppendedData></VTKFile>")
        })
    }

    /// Each polyhedron's count of faces, then each face's count and nodes. And where each cell's end, or -1.
    fn face_streams(&self) -> (Vec<i64>, Vec<i64>) {
        let (mut stream, mut ends, mut first) = (Vec::new(), Vec::new(), 0);
        for &end in &self.face_ends {
            stream.extend((end > first).then_some((end - first) as i64));
            for face in (first..end).map(|face| &self.faces[face]) {
                stream.push(face.len() as i64);
                stream.extend(face.iter().map(|&node| i64::from(node)));
            }
            ends.push(if end > first { stream.len() as i64 } else { -1 });
            first = end;
        }
        (stream, ends)
    }
}

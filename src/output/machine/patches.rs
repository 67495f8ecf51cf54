//! The flow through a station's plane or through some boundaries, as small patches that every rank has.

use std::collections::HashMap;
use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use ndarray::Array2;

use super::station::passages_of;
use crate::Result;
use crate::math::Vec3;
use crate::mesh::cut::Crossing;
use crate::output::point_state::flow_in;
use crate::physics::boundary::data::Surface;
use crate::physics::gas::Primitive;
use crate::problem::stations::{MachineAxes, StationPlane};
use crate::solver::Problem;

/// Its vectors are in their axial, radial and tangential parts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PatchFlow {
    pub state: Primitive,
    pub frame_velocity: Vec3,
    /// Of length 1, in the meridional plane, and pointing downstream.
    pub normal: Vec3,
    pub mass_flux: f64,
    /// With that of its copies in the other passages.
    pub area: f64,
}

pub struct Patch {
    pub flow: PatchFlow,
    /// Each has its meridional place in x and y, and its pitchwise one in z. In 2D there are two.
    pub corners: Vec<Vec3>,
}

/// One state of a machine.
#[derive(Clone, Copy)]
pub struct MachineFlow<'a> {
    pub problem: &'a Problem,
    pub axes: MachineAxes,
    pub states: &'a Array2<f64>,
    pub surface: &'a [Option<Surface>],
    pub time: f64,
}

impl<'a> MachineFlow<'a> {
    /// There is none without an axis or a pitch.
    pub fn new(
        problem: &'a Problem,
        states: &'a Array2<f64>,
        surface: &'a [Option<Surface>],
        time: f64,
    ) -> Option<Self> {
        Some(Self { problem, axes: MachineAxes::of(problem)?, states, surface, time })
    }

    fn resolved(self, point: Vec3, state: Primitive) -> Primitive {
        Primitive { velocity: self.axes.resolve(point, state.velocity), ..state }
    }

    /// `sense` is that of the flow along the faces' normals.
    pub(super) fn on_boundaries(self, boundaries: &[usize], sense: f64) -> Vec<Patch> {
        let Self { problem: problem @ Problem { mesh, frames, .. }, axes, .. } = self;
        let patch = |face: usize| {
            let Surface { state, flux, .. } = self.surface[face - mesh.interior_faces]?;
            let (centre, normal) = (mesh.face_centres[face], mesh.face_normals[face]);
            let flow = PatchFlow {
                state: self.resolved(centre, state),
                frame_velocity: axes.resolve(centre, frames.face_velocity(face)),
                normal: Vec3 { z: 0.0, ..axes.resolve(centre, normal * sense) }.unit(),
                mass_flux: sense * flux.mass,
                area: normal.length() * passages_of(problem.row_of_zone(frames.zone_of_face(face))),
            };
            let place = |corner: Vec3| Vec3 { z: axes.pitchwise(centre, corner), ..axes.meridional(corner) };
            Some(Patch { flow, corners: mesh.corners_of(face..face + 1).map(place).collect() })
        };
        boundaries.iter().flat_map(|&boundary| mesh.boundaries[boundary].faces.clone()).filter_map(patch).collect()
    }

    /// It is collective. `sense` is that of the flow along the axis.
    pub(super) fn on_plane(self, position: f64, sense: f64) -> Result<Vec<Patch>> {
        let Self { problem: problem @ Problem { mesh, frames, .. }, axes, .. } = self;
        let plane = StationPlane::new(problem, axes, position);
        let halo = self.halo_states(&plane)?;
        let (mut labels, mut flows, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        for cell in (0..mesh.cells()).filter(|&cell| plane.cuts(cell)) {
            let (state, axial_flux) = self.at_plane(&plane, position, cell, &halo);
            for polygon in mesh.cut_cell(cell, |node| plane.heights[node]) {
                let points: Vec<_> = polygon.iter().map(|it| it.blend(|node| mesh.nodes[node])).collect();
                let centre = points.iter().copied().sum::<Vec3>() / points.len() as f64;
                let area = match points[..] {
                    [from, to] => (to - from).length() * if mesh.is_revolved() { TAU * centre.y } else { 1.0 },
                    _ => {
                        let edges = points.iter().zip(points.iter().cycle().skip(1));
                        0.5 * edges.map(|(&a, &b)| (a - centre).cross(b - centre)).sum::<Vec3>().length()
                    }
                };
                if area > 0.0 {
                    let frame_velocity = axes.resolve(centre, frames.of_cell(cell).at(centre));
                    flows.push(PatchFlow {
                        state,
                        frame_velocity,
                        normal: Vec3::new(sense, 0.0, 0.0),
                        mass_flux: sense * axial_flux,
                        area: area * passages_of(problem.row_of_zone(mesh.zone_of(cell))),
                    });
                    // The radius is blended between the nodes, since a chord's middle may lie below several layers.
                    let place = |(it, &point): (&Crossing, &Vec3)| Vec3 {
                        z: axes.pitchwise(centre, point),
                        ..it.blend(|node| axes.meridional(mesh.nodes[node]))
                    };
                    corners.extend(polygon.iter().zip(&points).map(place));
                    labels.push([mesh.cell_number(cell), points.len()]);
                }
            }
        }
        let ranks = mesh.ranks();
        let (labels, flows, mut corners) =
            (ranks.gather(labels)?, ranks.gather(flows)?, ranks.gather(corners)?.into_iter());
        let patch = |([number, count], flow): ([usize; 2], _)| {
            (number, Patch { flow, corners: corners.by_ref().take(count).collect() })
        };
        let mut patches: Vec<(usize, _)> = labels.into_iter().zip(flows).map(patch).collect();
        patches.sort_by_key(|(number, _)| *number);
        Ok(patches.into_iter().map(|(_, patch)| patch).collect())
    }

    /// By their numbers, the cells that some other rank's cut cells have as neighbours.
    fn halo_states(self, plane: &StationPlane) -> Result<HashMap<usize, Primitive>> {
        let mesh = &self.problem.mesh;
        let pairs = mesh.face_cells[..mesh.interior_faces].iter().map(|&[a, b]| [a.min(b) as usize, a.max(b) as usize]);
        let wanted = pairs.filter(|&[own, other]| own < mesh.cells() && other >= mesh.cells() && plane.cuts(other));
        let (numbers, states) = wanted.map(|[own, _]| (mesh.cell_number(own), flow_in(self.states, own))).unzip();
        Ok(mesh.ranks().gather::<usize>(numbers)?.into_iter().zip(mesh.ranks().gather(states)?).collect())
    }

    /// A cell's state and axial mass flux in the plane. They are interpolated towards the neighbour that lies farthest
    /// across it, which follows the mesh's lines: that is second order on a structured mesh, and makes no new extrema.
    fn at_plane(
        self,
        plane: &StationPlane,
        position: f64,
        cell: usize,
        halo: &HashMap<usize, Primitive>,
    ) -> (Primitive, f64) {
        let Self { problem: Problem { mesh, frames, .. }, axes, .. } = self;
        let sample = |point: Vec3, state: Primitive| {
            let state = self.resolved(point, state);
            (state, state.density * (state.velocity.x - axes.resolve(point, frames.of_cell(cell).at(point)).x))
        };
        let centre = mesh.cell_centres[cell];
        let (own, gap) = (sample(centre, flow_in(self.states, cell)), position - axes.axial(centre));
        let mut farthest = (0.0, own);
        for face in mesh.cell_faces[cell].iter().map(|&face| face as usize) {
            let (point, state) = if face < mesh.interior_faces {
                let other = mesh.face_cells[face].into_iter().map(|it| it as usize).find(|&it| it != cell);
                let other = other.unwrap_or(cell);
                let state = (other < mesh.cells()).then(|| flow_in(self.states, other));
                (mesh.cell_centres[other], state.or_else(|| halo.get(&mesh.cell_number(other)).copied()))
            } else {
                let (point, found) = (mesh.face_centres[face], self.surface[face - mesh.interior_faces]);
                if let Some(found) = found.filter(|_| plane.holds(face)) {
                    let outwards = axes.resolve(point, mesh.face_normals[face]).x.signum();
                    return (self.resolved(point, found.state), outwards * found.flux.mass);
                }
                (point, found.map(|it| it.state))
            };
            let reach = (axes.axial(point) - axes.axial(centre)) * gap.signum();
            // The margin keeps rounding from choosing between equals, or from taking a neighbour at the side.
            if let Some(state) = state.filter(|_| reach > (farthest.0 * (1.0 + 1e-9_f64)).max(0.5 * gap.abs())) {
                farthest = (reach, sample(point, state));
            }
        }
        let (reach, other) = farthest;
        let weight = if reach > 0.0 { (gap.abs() / reach).min(1.0) } else { 0.0 };
        let blend = |near: f64, far: f64| near + weight * (far - near);
        let [near, far] = [own.0, other.0].map(bytemuck::cast::<_, [f64; 5]>);
        (bytemuck::cast(std::array::from_fn::<_, 5, _>(|i| blend(near[i], far[i]))), blend(own.1, other.1))
    }
}

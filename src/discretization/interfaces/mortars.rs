//! An interface that is joined face by face, as a small block of its own. Its cells are copies of those on both sides,
//! and its faces are the mortars, so the interior's own kernel finds their fluxes.
//!
//! Each mortar has a further copy of its second cell, turned into the first one's axes. As a sliding interface moves,
//! the host lays its mortars anew.

use super::shared::{BlockFaces, Outputs, SharedFaces, by_rows};
use crate::backend::{Device, Element, Field, Launch, Values, Widths};
use crate::discretization::domain::Domain;
use crate::math::{Row, Vec3};
use crate::mesh::interface::mortar::Facet;
use crate::mesh::interface::overlap::Overlap;
use crate::ops::copy_rows::CopyRows;
use crate::ops::flow::{Flow, Frame, LowMach};
use crate::ops::interface::gather_mortars::GatherMortars;
use crate::ops::residual::face_fluxes::FaceFluxes;
use crate::ops::residual::scatter::FluxSums;
use crate::ops::rows::{Arms, ModelRows, MortarGap};
use crate::ops::tables::{Faces, Lists, OverlapRange};
use crate::physics::gas::Conserved;
use crate::problem::Problem;
use crate::problem::interfaces::Joint;
use crate::{Error, Result};

/// The sync point at which a sliding interface is laid anew.
const SYNC_POINT: &str = "sliding";

pub struct MortarBlock {
    joint: Joint,
    shared: SharedFaces,
    /// The centre of each row's cell.
    centres: Vec<Vec3>,
    /// In seconds, of the mortars that the device has.
    time: f64,
    flow: Flow,
    /// There are more than it needs. Those to spare repeat the first, and no face reads them.
    mortars: Faces,
    /// For each, the row and the image of its second cell.
    picks: Field,
    rotations: Field,
    fluxes: Field,
    scalar_fluxes: Option<Field>,
    gaps: Field,
    parts: Lists,
}

impl MortarBlock {
    /// `like` is any block's flow. There is none if this rank has no face of it.
    pub fn new(
        device: &mut Device,
        domain: &Domain,
        problem: &Problem,
        like: Flow,
        joint: Joint,
    ) -> Result<Option<Self>> {
        let (mesh, Widths { real, narrow, .. }) = (&problem.mesh, device.widths);
        let faces = joint.sides.into_iter().flat_map(|side| mesh.boundaries[side].faces.clone());
        let centres =
            mesh.over_boundary(faces.filter_map(|face| Some((face, mesh.cell_centres[mesh.cell_beside(face)?]))))?;
        let Some(shared) = SharedFaces::new(device, domain, problem, &joint.sides)? else { return Ok(None) };
        let centres = shared.faces.iter().map(|face| centres[face - mesh.interior_faces].unwrap_or_default()).collect();

        // As it slides, a rank's faces may come to meet any others.
        let is_counted = |it: &&Overlap| joint.slides() || it.faces.iter().any(|&face| shared.row(face) < shared.own);
        let counts = joint
            .trial_times(problem)
            .into_iter()
            .map(|time| joint.overlaps(problem, time).iter().filter(is_counted).count());
        let room = counts.fold(1, usize::max) * if joint.slides() { 3 } else { 2 } / 2;
        let rows = shared.faces.len() + room;

        let mut copy =
            |field: Option<Field>| field.map(|it| device.zeros("mortar_cells", rows, it.row, it.element)).transpose();
        let mut flow = Flow {
            cells: rows,
            state: copy(Some(like.state))?.unwrap_or(like.state),
            scalars: copy(like.scalars)?,
            gradients: copy(like.gradients)?,
            limiter_values: copy(like.limiter_values)?,
            shocks: copy(like.shocks)?,
            transport: copy(like.transport)?,
            low_mach: like
                .low_mach
                .zip(copy(like.reference_machs())?)
                .map(|(it, reference_machs)| LowMach { reference_machs, ..it }),
            ..like
        };
        if let Some(frame) = like.frame {
            flow.frame = Some(Frame { speeds: device.zeros("mortar_speeds", room, Row::Scalar, real)?, ..frame });
        }
        let scalar_row = ModelRows::of(like.model).scalar_fluxes;
        let mut made = Self {
            centres,
            time: 0.0,
            flow,
            mortars: Faces {
                interior: room,
                boundary: 0,
                cells: device.zeros("mortar_sides", room, Row::Pair, Element::U32)?,
                normals: device.zeros("mortar_normals", room, Row::Vector, real)?,
                arms: device.zeros("mortar_arms", room, Row::of::<Arms>(), narrow)?,
            },
            picks: device.zeros("mortar_picks", room, Row::Pair, Element::U32)?,
            rotations: device.zeros("mortar_rotations", joint.images(problem, 0.0).len(), Row::Matrix, real)?,
            fluxes: device.zeros("mortar_fluxes", room, Row::of::<Conserved>(), real)?,
            scalar_fluxes: like.scalars.map(|_| device.zeros("mortar_fluxes", room, scalar_row, real)).transpose()?,
            gaps: device.zeros("mortar_gaps", shared.own, Row::of::<MortarGap>(), real)?,
            parts: Lists {
                offsets: device.zeros("mortar_offsets", shared.own + 1, Row::Scalar, Element::U32)?,
                items: device.zeros("mortar_lists", 2 * room, Row::Pair, Element::U32)?,
            },
            joint,
            shared,
        };
        made.lay(device, problem).map(|()| Some(made))
    }

    /// `time` is in seconds.
    pub fn slide_to(&mut self, device: &mut Device, problem: &Problem, time: f64) -> Result<()> {
        if !self.joint.slides() || std::mem::replace(&mut self.time, time) == time {
            return Ok(());
        }
        device.sync(SYNC_POINT);
        self.lay(device, problem)
    }

    /// Puts the mortars of this rank's faces on the device.
    fn lay(&mut self, device: &mut Device, problem: &Problem) -> Result<()> {
        let (Problem { mesh, scales, .. }, shared, room) = (problem, &self.shared, self.mortars.interior);
        let (all, images) = (self.joint.mortars(problem, self.time), self.joint.images(problem, self.time));
        let is_own = |face: &usize| shared.row(*face) < shared.own;
        let mut own: Vec<_> =
            all.overlaps.iter().zip(&all.facets).filter(|(it, _)| it.faces.iter().any(is_own)).collect();
        let Some(spare) = all.overlaps.iter().zip(&all.facets).next().filter(|_| own.len() <= room) else {
            let name = &mesh.boundaries[self.joint.sides[0]].name;
            return Err(Error::Device(format!(
                "`{name}` has {} overlaps at {} s, and room for 1 to {room}",
                own.len(),
                self.time
            )));
        };
        let sides = own.iter().zip(0..).flat_map(|((it, _), mortar)| {
            [0, 1].map(|side| (shared.row(it.faces[side as usize]), [2 * mortar + side, it.image as u32]))
        });
        let (offsets, mut items) = by_rows(shared.own, sides.filter(|&(row, _)| row < shared.own).collect());
        items.resize(2 * room, [0; 2]);
        own.resize(room, spare);
        device.reindex(self.parts.offsets, offsets, [2 * room + 1])?;
        device.reindex(self.parts.items, items, [2 * room, images.len()])?;

        let (row, copies) = (|it: &Overlap, side: usize| shared.row(it.faces[side]) as u32, shared.faces.len());
        let cells = own.iter().zip(copies as u32..).map(|((it, _), copy)| [row(it, 0), copy]).collect();
        device.reindex(self.mortars.cells, cells, [copies, copies + room])?;
        device.reindex(
            self.picks,
            own.iter().map(|(it, _)| [row(it, 1), it.image as u32]).collect(),
            [copies, images.len()],
        )?;

        let mut write = |field: Field, numbers: Vec<f64>| device.write(field, Values::reals(field.element, numbers));
        let arms = own.iter().map(|(it, _)| {
            let [left, right] =
                [0, 1].map(|side| (it.centres[side] - self.centres[row(it, side) as usize]) / scales.length);
            Arms { left, right: images[it.image].rotation * right }
        });
        write(self.mortars.arms, bytemuck::cast_vec(arms.collect()))?;
        write(self.mortars.normals, own.iter().flat_map(|(_, it)| (it.normal / scales.area).to_array()).collect())?;
        write(self.rotations, bytemuck::cast_vec(images.iter().map(|it| it.rotation).collect()))?;
        if let Some(frame) = self.flow.frame {
            write(frame.speeds, own.iter().map(|(_, it)| it.swept / it.normal.length()).collect())?;
        }
        let faces = self.joint.sides.into_iter().flat_map(|side| mesh.boundaries[side].faces.clone());
        let mut gaps = vec![MortarGap::default(); shared.own];
        for (face, &gap) in faces.zip(&all.gaps).filter(|(face, _)| is_own(face)) {
            let (Facet { normal, swept }, area) = (gap * (1.0 / scales.area), mesh.face_normals[face].length());
            gaps[shared.row(face)] = MortarGap { normal, swept, face_area: area / scales.area };
        }
        write(self.gaps, bytemuck::cast_vec(gaps))
    }

    pub fn arms(&self) -> Field {
        self.mortars.arms
    }

    /// From the derivatives by its [`arms`](Self::arms), those by the centres of the cells beside some boundary faces.
    pub fn pull_back_arms(&self, problem: &Problem, by_arms: &[Arms]) -> Vec<(usize, Vec3)> {
        let (all, images) = (self.joint.mortars(problem, self.time), self.joint.images(problem, self.time));
        let own = all.overlaps.iter().filter(|it| it.faces.iter().any(|&face| self.shared.row(face) < self.shared.own));
        let of_mortar = |(it, by): (&Overlap, &Arms)| {
            [(it.faces[0], by.left), (it.faces[1], images[it.image].rotation.transpose() * by.right)]
        };
        own.zip(by_arms).flat_map(of_mortar).map(|(face, by)| (face, -by / problem.scales.length)).collect()
    }

    pub fn launches(&self, device: &mut Device, flows: &[Flow], kappa: f64, outputs: Outputs) -> Result<Vec<Launch>> {
        let Self { flow, mortars, picks, rotations, fluxes, scalar_fluxes, gaps, parts, ref shared, .. } = *self;
        let (tables, mut launches) = (flow.cell_fields(), Vec::new());
        for &BlockFaces { block, own, cells } in &shared.blocks {
            for (source, &table) in flows[block].cell_fields().into_iter().zip(&tables) {
                let copy =
                    CopyRows { rows: cells.rows, picks: Some(cells), ..CopyRows::plain(source, table, own.first_row) };
                launches.extend(device.prepare(copy)?);
            }
        }
        launches.extend(shared.all_gather(device, &tables)?);
        for table in tables {
            let (rows, picks, rotations) = (picks.rows, Some(picks), Some(rotations));
            launches.extend(device.prepare(CopyRows {
                rows,
                picks,
                rotations,
                ..CopyRows::plain(table, table, shared.faces.len())
            })?);
        }
        let range = OverlapRange { first_cell: 0, cells: flow.cells, first_face: 0, faces: mortars.interior };
        let net = FluxSums::Stored { fluxes };
        launches.extend(device.prepare(FaceFluxes { flow, faces: mortars, range, kappa, net, scalar_fluxes })?);
        for &BlockFaces { block, own, .. } in &shared.blocks {
            let (interface_fluxes, boundary_data) = (outputs.fluxes[block], outputs.boundary_data[block]);
            let gather = GatherMortars {
                flow,
                mortars,
                fluxes,
                scalar_fluxes,
                rotations,
                gaps,
                own,
                parts,
                interface_fluxes,
                boundary_data,
            };
            launches.extend(device.prepare(gather)?);
        }
        Ok(launches)
    }
}

//! A mixing plane or a non-reflecting port, as strips on the device. Each rank that has a face of it works on all the
//! strips, in one order, so the sums do not depend on the number of ranks.

use std::f64::consts::TAU;

use super::shared::{BlockFaces, Outputs, SharedFaces, by_rows};
use crate::Result;
use crate::backend::{Device, Field, Launch};
use crate::discretization::domain::Domain;
use crate::math::Row;
use crate::mesh::interface::bands::{Piece, Pitch};
use crate::ops::flow::Flow;
use crate::ops::interface::balance_mixing::BalanceMixing;
use crate::ops::interface::mixing_fluxes::MixingFluxes;
use crate::ops::interface::perturb_port::PerturbPort;
use crate::ops::interface::port_waves::PortWaves;
use crate::ops::interface::sample_faces::SampleFaces;
use crate::ops::interface::strip_terms::StripTerms;
use crate::ops::interface::strips::Strips;
use crate::ops::linalg::reduce::Reduce;
use crate::ops::rows::{FaceSample, StripPiece};
use crate::ops::tables::Lists;
use crate::physics::gas::Primitive;
use crate::physics::pitchwise::mean::StripMean;
use crate::physics::pitchwise::mixing::StripFlux;
use crate::physics::unknowns::Unknowns;
use crate::problem::Problem;

/// The core of the Hilbert transform's kernel, in widths of a piece. A smaller one would not be resolved.
const CORE: f64 = 0.7;

/// What follows the means, with its terms for a second sum over each strip.
#[derive(Clone, Copy)]
enum Purpose {
    MixingPlane(MixingFluxes),
    Port(PortWaves),
}

pub struct StripSet {
    shared: SharedFaces,
    means: StripTerms,
    purpose: Purpose,
    sums: Field,
    parts: Lists,
}

fn area_of(problem: &Problem, piece: &Piece) -> f64 {
    piece.fraction * problem.mesh.face_normals[piece.face].length()
}

/// The rows of one strip. `band_area` is the mean of its band's strips, for a whole wheel.
fn rows_of(problem: &Problem, strip: &[Piece], pitch: Pitch, band_area: f64) -> Vec<StripPiece> {
    let Problem { mesh, frames, scales, .. } = problem;
    let area: f64 = strip.iter().map(|piece| area_of(problem, piece)).sum();
    let row = |piece @ &Piece { face, fraction, phase, width }: &Piece| {
        let normal = mesh.face_normals[face].unit();
        let basis = pitch.basis(mesh.face_centres[face], normal);
        StripPiece {
            basis,
            normal: basis.transpose() * normal,
            speed: frames.face_speed::<f64>(face) / scales.speed,
            frame_speed: frames.face_velocity(face).dot(basis.y) / scales.speed,
            of_face: fraction,
            of_strip: area_of(problem, piece) / area,
            area_ratio: area * pitch.count() / band_area,
            half_phase: [(0.5 * phase).cos(), (0.5 * phase).sin()],
            core_squared: (CORE * width.max(0.5 * TAU / strip.len() as f64)).powi(2),
        }
    };
    strip.iter().map(row).collect()
}

impl StripSet {
    /// Two `sides` are a mixing plane. There is none if this rank has no face of them.
    pub fn new(
        device: &mut Device,
        domain: &Domain,
        problem: &Problem,
        sides: &[(usize, Pitch)],
    ) -> Result<Option<Self>> {
        let boundaries: Vec<_> = sides.iter().map(|&(boundary, _)| boundary).collect();
        let Some(shared) = SharedFaces::new(device, domain, problem, &boundaries)? else { return Ok(None) };
        let (bands, real) = (problem.mesh.strips(sides), device.widths.real);
        let length = bands.iter().flatten().map(Vec::len).fold(1, usize::max);
        let (mut pieces, mut faces, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for band in &bands {
            let strips = || band.iter().zip(sides).map(|(strip, &(_, pitch))| (strip, pitch));
            let areas =
                strips().flat_map(|(strip, pitch)| strip.iter().map(move |it| area_of(problem, it) * pitch.count()));
            let band_area = areas.sum::<f64>() / sides.len() as f64;
            for (strip, pitch) in strips() {
                let (first, rows) = (pieces.len(), strip.iter().map(|piece| shared.row(piece.face)));
                parts.extend(rows.clone().zip((first as u32..).map(|piece| [piece])));
                faces.extend(rows.map(|row| [row as u32]));
                pieces.extend(rows_of(problem, strip, pitch, band_area));
                faces.resize(first + length, faces[first]);
                pieces.resize(first + length, StripPiece { of_strip: 0.0, ..pieces[first] });
            }
        }
        let (count, (offsets, items)) = (pieces.len(), by_rows(shared.faces.len(), parts));
        let parts = Lists {
            offsets: device.indices("piece_offsets", offsets, [items.len() + 1])?,
            items: device.indices("piece_lists", items, [count])?,
        };
        let piece_faces = device.indices("piece_faces", faces, [shared.faces.len()])?;
        let pieces = device.reals("pieces", Row::of::<StripPiece>(), real, pieces)?;
        let mut zeros = |name, rows, row| device.zeros(name, rows, row, real);
        let strips = Strips {
            gas: problem.scales.gas(&problem.case),
            length,
            pieces,
            states: zeros("piece_states", count, Row::of::<Primitive>())?,
            means: zeros("strip_means", count / length, Row::of::<StripMean>())?,
        };
        let samples = zeros("face_samples", shared.faces.len(), Row::of::<FaceSample>())?;
        let means = StripTerms { strips, samples, piece_faces, terms: zeros("strip_terms", count, strips.means.row)? };
        let row = if sides.len() == 2 { Row::of::<StripFlux>() } else { Row::Vector };
        let (of_pieces, terms) = (zeros("piece_values", count, row)?, zeros("strip_terms", count, row)?);
        let purpose = if sides.len() == 2 {
            let exteriors = zeros("piece_exteriors", count, Row::of::<Unknowns>())?;
            Purpose::MixingPlane(MixingFluxes { strips, exteriors, fluxes: of_pieces, terms })
        } else {
            Purpose::Port(PortWaves { strips, departures: of_pieces, terms })
        };
        Ok(Some(Self { shared, means, purpose, sums: zeros("strip_sums", count / length, row)?, parts }))
    }

    pub fn launches(
        &self,
        device: &mut Device,
        domain: &Domain,
        flows: &[Flow],
        outputs: Outputs,
    ) -> Result<Vec<Launch>> {
        let Self { means: means @ StripTerms { strips, samples, .. }, purpose, sums, parts, ref shared } = *self;
        let over_strips = |terms: Field, sums| Reduce {
            chunk: strips.length,
            ..Reduce::in_chunks(terms, terms.row.width(), sums, 0)
        };
        let mut launches = Vec::new();
        for &BlockFaces { block, own, .. } in &shared.blocks {
            launches.extend(device.prepare(SampleFaces {
                flow: flows[block],
                faces: domain.parts[block].faces,
                own,
                samples,
            })?);
        }
        launches.extend(shared.all_gather(device, &[samples])?);
        launches.extend(device.prepare(means)?);
        launches.extend(device.prepare(over_strips(means.terms, strips.means))?);
        let (on_pieces, terms) = match purpose {
            Purpose::MixingPlane(kernel) => (device.prepare(kernel)?, kernel.terms),
            Purpose::Port(kernel) => (device.prepare(kernel)?, kernel.terms),
        };
        launches.extend(on_pieces.into_iter().chain(device.prepare(over_strips(terms, sums))?));
        for &BlockFaces { block, own, .. } in &shared.blocks {
            let boundary_data = outputs.boundary_data[block];
            launches.extend(match purpose {
                Purpose::MixingPlane(MixingFluxes { exteriors, fluxes, .. }) => {
                    let interface_fluxes = outputs.fluxes[block];
                    device.prepare(BalanceMixing {
                        exteriors,
                        fluxes,
                        sums,
                        strips,
                        samples,
                        own,
                        parts,
                        interface_fluxes,
                        boundary_data,
                    })?
                }
                Purpose::Port(PortWaves { departures, .. }) => {
                    device.prepare(PerturbPort { departures, sums, strips, own, parts, boundary_data })?
                }
            });
        }
        Ok(launches)
    }
}

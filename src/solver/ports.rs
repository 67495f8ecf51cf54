//! Inlets and outlets whose pressure follows the flow: for a given mass flow, or in radial equilibrium.

use super::Problem;
use super::domain::Domain;
use super::reduction::Reduction;
use crate::Result;
use crate::backend::kernels::rows::PortFace;
use crate::backend::kernels::{AdjustPort, BANDS, Conditions, Flow, MeasurePort, Port, Round};
use crate::backend::{Device, Launch, Row};
use crate::case::{Axis, Condition};

/// Newton steps on the pressure. Each gains three digits, from a start that is near once the flow has settled.
const STEPS_TO_FLOW: usize = 4;

impl Problem {
    fn is_in_radial_equilibrium(&self, boundary: usize) -> bool {
        matches!(&self.conditions[boundary], Some(Condition::Outlet(outlet)) if outlet.radial_equilibrium)
    }

    /// The least and the greatest radius of the nodes of some faces.
    fn radii(&self, faces: impl Iterator<Item = usize>, axis: Axis) -> [f64; 2] {
        let radii =
            faces.flat_map(|face| &self.mesh.face_nodes[face]).map(|&node| axis.radius(self.mesh.nodes[node as usize]));
        radii.fold([f64::INFINITY, 0.0], |[inner, outer], radius| [inner.min(radius), outer.max(radius)])
    }

    pub(super) fn check_radial_equilibrium(&self) -> Result<()> {
        for (_, boundary) in
            self.mesh.boundaries.iter().enumerate().filter(|&(index, _)| self.is_in_radial_equilibrium(index))
        {
            let (fault, help) = match self.axis().map(|axis| self.radii(boundary.faces.clone(), axis)) {
                None => ("the case has no axis", "add [frame], with `rate = 0` for a machine at rest"),
                Some([hub, casing]) if casing - hub < 1e-3 * casing => ("it lies at one radius", "remove the key"),
                Some(_) => continue,
            };
            let message = format!("`{}` is to be in radial equilibrium, but {fault}", boundary.name);
            return Err(self
                .case
                .error_at(&["boundary", &boundary.name, "radial_equilibrium"], message)
                .with_help(help)
                .into());
        }
        Ok(())
    }

    /// Scaled. `span` is the axis and the boundary's radii, if swirl counts.
    fn port_face(&self, face: usize, span: Option<(Axis, [f64; 2])>) -> PortFace {
        let pressure = self.outside[face - self.mesh.interior_faces].pressure / self.scales.pressure();
        let Some((axis, [hub, casing])) = span else { return PortFace { pressure, ..PortFace::default() } };
        let (centre, band) = (self.mesh.face_centres[face], (casing - hub) / BANDS as f64);
        let [inner, outer] = self.radii(face..face + 1, axis).map(|radius| (radius - hub) / band);
        PortFace {
            pressure,
            swirl: axis.basis(centre)[1] * (band / axis.radius(centre).max(1e-3 * band)).sqrt(),
            inner,
            middle: (axis.radius(centre) - hub) / band,
            outer: outer.max(inner + 1e-3),
        }
    }
}

/// The launches that set those pressures, from a state and its gradients.
pub fn adjust_ports(
    device: &mut Device,
    domain: &Domain,
    problem: &Problem,
    flows: &[Flow],
    conditions: &[Conditions],
) -> Result<Vec<Launch>> {
    let (real, mut launches) = (device.widths.real, Vec::new());
    for (index, boundary) in problem.mesh.boundaries.iter().enumerate() {
        let flow = problem.conditions[index].as_ref().and_then(Condition::target_flow);
        let axis = problem.axis().filter(|_| problem.is_in_radial_equilibrium(index));
        if flow.is_none() && axis.is_none() {
            continue;
        }
        let span = axis.map(|axis| (axis, problem.radii(boundary.faces.clone(), axis)));
        let first = Round::First { swirl: span.is_some(), is_given: flow.is_none() };
        let mut shares = Vec::new();
        for (block, part) in domain.parts.iter().enumerate() {
            let own = (0..).zip(&part.boundary_faces).filter(|(_, face)| boundary.faces.contains(face));
            let (indices, faces): (Vec<_>, Vec<_>) =
                own.map(|(row, &face)| ([row], problem.port_face(face, span))).unzip();
            if !indices.is_empty() {
                let indices = device.indices("port_indices", indices, [part.faces.boundary])?;
                shares.push((
                    block,
                    Port { indices, faces: device.reals("port_faces", Row::PortFace, real, faces)?, round: first },
                ));
            }
        }
        let mut prepare = |round: Round| {
            let (row, mut launches, mut all_terms) = (Row::Numbers(round.sums()), Vec::new(), Vec::new());
            for &(block, port) in &shares {
                let terms = device.zeros("port_terms", port.indices.rows, row, real)?;
                let (flow, faces, conditions) = (flows[block], domain.parts[block].faces, conditions[block]);
                launches.extend(device.prepare(MeasurePort {
                    flow,
                    faces,
                    conditions,
                    port: Port { round, ..port },
                    terms,
                })?);
                all_terms.push(terms);
            }
            let sums = device.zeros("port_sums", 1, row, real)?;
            launches.extend(Reduction::new(device, &all_terms, round.sums())?.onto(device, sums, 0)?);
            for &(block, port) in &shares {
                launches.extend(device.prepare(AdjustPort {
                    port: Port { round, ..port },
                    sums,
                    given: conditions[block].given,
                })?);
            }
            Result::Ok(launches)
        };
        launches.extend(prepare(first)?);
        if let Some(flow) = flow {
            launches
                .extend(prepare(Round::Towards { flow: flow / problem.scales.residuals()[0] })?.repeat(STEPS_TO_FLOW));
        }
    }
    Ok(launches)
}

//! The state, and the launches that turn it into each cell's residual R: its net outflow, less its sources.
//!
//! One evaluation runs these in order:
//! 1. The halo exchange of the state and the transported scalars. An explicit stage finds its inner gradients meanwhile.
//! 2. For each cell: the shock sensor, the reference Mach number, the limited gradients, the transport properties,
//!    and any sources that depend on its state.
//! 3. The fluxes on interfaces, the waves of non-reflecting ports, and the pressures of controlled inlets and outlets.
//! 4. The start of the halo exchange of those cell fields.
//! 5. The boundary fluxes, and the interior faces that need nothing from other ranks.
//! 6. The end of that exchange, and the other interior faces.
//! 7. For implicit steps, a gather of each cell's fluxes, with its sources and any derivative in time.

use rayon::prelude::*;

use super::cutoff_speed::CutoffSpeed;
use super::domain::{Domain, Site};
use super::halo::HaloExchange;
use super::interfaces::Interfaces;
use super::part::Order;
use super::ports::Ports;
use super::scheme::Scheme;
use super::surroundings;
use crate::Result;
use crate::backend::{Device, Element, Field, Launch, Values, Widths};
use crate::case::{Flux, ShockFix};
use crate::math::Row;
use crate::ops::boundary::fluxes::BoundaryFluxes;
use crate::ops::conditions::Conditions;
use crate::ops::explicit::fused_fluxes::{FusedFluxes, FusedOutput};
use crate::ops::fault::FAULT_WORDS;
use crate::ops::flow::{EarlierStates, Flow, LowMach};
use crate::ops::residual::face_fluxes::FaceFluxes;
use crate::ops::residual::gather_residual::GatherResidual;
use crate::ops::residual::gradients::Gradients;
use crate::ops::residual::reference_machs::ReferenceMachs;
use crate::ops::residual::scatter::FluxSums;
use crate::ops::residual::shock_sensor::ShockSensor;
use crate::ops::residual::transport_cells::TransportCells;
use crate::ops::residual::volume_sources::VolumeSources;
use crate::ops::rows::ModelRows;
use crate::physics::boundary::data::Surface;
use crate::physics::gas::{Conserved, Primitive};
use crate::physics::reconstruction::Gradient;
use crate::physics::unknowns::{SCALARS, Unknowns, flow_part, scalar_part, unknowns_of};
use crate::physics::volume_forces::Ring;
use crate::problem::Problem;

/// Each list has an entry for each block.
pub struct Residual {
    pub states: Vec<Field>,
    scalars: Option<Vec<Field>>,
    pub surroundings: Option<Vec<Field>>,
    pub(super) frame_speeds: Option<Vec<Field>>,
    /// With low-Mach preconditioning. All blocks share it.
    pub cutoff_speed: Option<CutoffSpeed>,
    scalar_fluxes: Option<Vec<Field>>,
    /// The sources of the case or the library's caller.
    pub given_sources: Option<Vec<Field>>,
    pub flows: Vec<Flow>,
    pub conditions: Vec<Conditions>,
    pub flux_sums: Vec<FluxSums>,
    pub surfaces: Vec<Field>,
    /// The residual of every equation. An explicit stage gathers its own, and has none.
    pub residuals: Vec<Field>,
    /// For implicit steps in time, and else empty.
    pub pasts: Vec<EarlierStates>,
    pub ports: Ports,
    pub interfaces: Interfaces,
    pub faults: Field,
    /// Those of `launches` that come before the interior faces of each overlap range.
    pub preliminaries: HaloExchange,
    pub launches: Vec<Launch>,
}

pub(super) fn of(fields: &Option<Vec<Field>>, block: usize) -> Option<Field> {
    fields.as_ref().map(|fields| fields[block])
}

/// `source` gets a cell and an equation, and gives SI per volume.
pub fn write_sources(
    device: &mut Device,
    domain: &Domain,
    problem: &Problem,
    fields: &[Field],
    source: impl Fn(usize, usize) -> f64 + Sync,
) -> Result<()> {
    let (units, volumes) = (problem.scales.residuals(), &problem.mesh.cell_volumes);
    domain.write_cells::<Unknowns>(device, fields, |cell| {
        std::array::from_fn(|i| source(cell, i) * volumes[cell] / units[i])
    })
}

impl Residual {
    pub fn new(device: &mut Device, domain: &mut Domain, problem: &Problem, scheme: Scheme) -> Result<Self> {
        let Widths { real, narrow, .. } = device.widths;
        let (model, has_scalars, second_order) =
            (problem.case.model, problem.case.model.has_scalars(), scheme.gradient.is_some());
        let rows = ModelRows::of(model);
        let faults = device.zeros("faults", FAULT_WORDS, Row::Scalar, Element::U32)?;
        let states = domain.fields(device, "state", Site::CellsAndGhosts, Row::of::<Primitive>(), real)?;
        let surfaces = domain.fields(device, "surface", Site::BoundaryFaces, Row::of::<Surface>(), real)?;
        let outflows = match (scheme.atomic, real) {
            (false, _) if !scheme.fused => {
                domain.fields(device, "fluxes", Site::Faces, Row::of::<Conserved>(), real)?
            }
            (true, Element::F64) => domain.fields(device, "sums", Site::Cells, Row::of::<Conserved>(), Element::I64)?,
            _ => domain.fields(device, "sums", Site::Cells, Row::of::<Conserved>(), real)?,
        };
        let mut fields_if = |wanted: bool, name, site, row, element| {
            wanted.then(|| domain.fields(device, name, site, row, element)).transpose()
        };
        let outer_fluxes = fields_if(scheme.fused, "outer_fluxes", Site::OuterFaces, Row::of::<Conserved>(), real)?;
        let gradients = fields_if(second_order, "gradients", Site::CellsAndGhosts, Row::of::<Gradient>(), narrow)?;
        let limiter_values = fields_if(
            second_order && scheme.kappa != 0.0,
            "limiter_values",
            Site::CellsAndGhosts,
            Row::Vector,
            narrow,
        )?;
        let shocks =
            fields_if(scheme.shock_fix != ShockFix::None, "shocks", Site::CellsAndGhosts, Row::Scalar, narrow)?;
        let (preconditions, rotates) =
            (scheme.flux == Flux::AllSpeed && problem.is_implicit(), problem.frames.any_moves());
        let reference_machs = fields_if(preconditions, "reference_machs", Site::CellsAndGhosts, Row::Scalar, real)?;
        let frame_speeds = fields_if(preconditions && rotates, "frame_speeds", Site::Cells, Row::Scalar, real)?;
        let transport = fields_if(model.is_viscous(), "transport", Site::CellsAndGhosts, rows.transport, real)?;
        let scalars = fields_if(has_scalars, "scalars", Site::CellsAndGhosts, rows.scalars, real)?;
        let scalar_fluxes = fields_if(has_scalars, "scalar_fluxes", Site::Faces, rows.scalar_fluxes, real)?;
        let surroundings =
            fields_if(model.is_turbulent(), "surroundings", Site::Cells, surroundings::row(&problem.case), real)?;
        let is_axisymmetric = problem.case.is_axisymmetric;
        let rings = fields_if(is_axisymmetric, "rings", Site::Cells, Row::of::<Ring>(), real)?;
        let given_sources = fields_if(problem.case.source.is_some(), "sources", Site::Cells, rows.unknowns, real)?;
        let has_state_sources = is_axisymmetric || problem.case.has_volume_forces();
        let all_sources = fields_if(has_state_sources, "all_sources", Site::Cells, rows.unknowns, real)?;
        let residuals =
            fields_if(problem.is_implicit(), "residual", Site::Cells, rows.unknowns, real)?.unwrap_or_default();
        let is_dual_time = problem.is_implicit() && problem.case.march.is_unsteady();
        let mut past =
            |name| fields_if(is_dual_time, name, Site::Cells, rows.unknowns, real).map(Option::unwrap_or_default);
        let (last, before_last) = (past("last")?, past("before_last")?);
        let weights = device.zeros("time_weights", 3, Row::Scalar, real)?;
        let pasts: Vec<_> = last
            .into_iter()
            .zip(before_last)
            .map(|(last, before_last)| EarlierStates { last, before_last, weights })
            .collect();
        if let Some(fields) = &surroundings {
            domain.write_cells(device, fields, |cell| surroundings::of_cell::<f64>(problem, cell))?;
        }
        if let Some(fields) = &frame_speeds {
            domain.write_cells(device, fields, |cell| surroundings::frame_velocity::<f64>(problem, cell).length())?;
        }
        if let Some(fields) = &rings {
            domain.write_cells(device, fields, |cell| surroundings::ring::<f64>(problem, cell))?;
        }
        if let Some((fields, values)) = given_sources.as_ref().zip(problem.sources()?) {
            write_sources(device, domain, problem, fields, |cell, i| values[cell].get(i).copied().unwrap_or(0.0))?;
        }

        let conditions: Vec<_> =
            domain.parts.iter().map(|part| part.conditions(device, problem, scheme)).collect::<Result<_>>()?;
        let cutoff_speed = preconditions.then(|| CutoffSpeed::new(device, problem)).transpose()?;
        let (mut flows, mut flux_sums) = (Vec::new(), Vec::new());
        for (block, (part, outflow)) in domain.parts.iter().zip(outflows).enumerate() {
            flows.push(Flow {
                cells: part.cells.len(),
                first_cell: domain.first_cell + part.cells.start,
                gas: problem.scales.gas(&problem.case),
                flux: scheme.flux,
                state: states[block],
                gradients: of(&gradients, block),
                limiter_values: of(&limiter_values, block),
                shocks: of(&shocks, block),
                shock_fix: scheme.shock_fix,
                low_mach: of(&reference_machs, block).zip(cutoff_speed.as_ref()).map(|(reference_machs, cutoff)| {
                    LowMach { reference_machs, cutoff_speed: cutoff.field, in_time: is_dual_time }
                }),
                model,
                options: problem.scales.model_options(&problem.case, problem.start.ambient_scalars),
                fluid: problem.scales.fluid(&problem.case),
                scalars: of(&scalars, block),
                transport: of(&transport, block),
                frame: part.frame,
                forces: problem.scales.volume_forces(&problem.case),
                atmosphere: part.atmosphere,
                rings: of(&rings, block),
                sources: of(&all_sources, block).or(of(&given_sources, block)),
            });
            flux_sums.push(match (part.exponents, of(&outer_fluxes, block)) {
                (Some(exponents), _) => FluxSums::FixedPoint { sums: outflow, exponents, faults, factors: [1.0; 3] },
                (_, Some(outer_fluxes)) => FluxSums::Fused { sums: outflow, outer_fluxes },
                _ if scheme.atomic => FluxSums::Summed { sums: outflow },
                _ => FluxSums::Stored { fluxes: outflow },
            });
        }

        let ports = Ports::new(device, domain, problem, &conditions)?;
        let interfaces = Interfaces::new(device, domain, problem, flows[0], &conditions)?;
        let (preliminaries, launches) = Default::default();
        let mut made = Self {
            states,
            scalars,
            surroundings,
            frame_speeds,
            cutoff_speed,
            scalar_fluxes,
            given_sources,
            flows,
            conditions,
            flux_sums,
            surfaces,
            residuals,
            pasts,
            ports,
            interfaces,
            faults,
            preliminaries,
            launches,
        };
        made.preliminaries = made.preliminaries_for(device, domain, scheme, &made.flows)?;
        made.launches = made
            .face_loop(device, domain, scheme, (&made.flows, &made.preliminaries), |_, sums| FusedOutput::Sums(sums))?;
        for (block, part) in domain.parts.iter().enumerate() {
            let (flow, net, sides) = (made.flows[block], made.flux_sums[block], part.sides);
            if let Some(&residual) = made.residuals.get(block) {
                made.launches.extend(device.prepare(GatherResidual {
                    flow,
                    faces: part.faces,
                    sides,
                    net,
                    scalar_fluxes: of(&made.scalar_fluxes, block),
                    surroundings: of(&made.surroundings, block),
                    inverse_volumes: part.inverse_volumes,
                    past: made.pasts.get(block).copied(),
                    residual,
                })?);
            }
        }
        Ok(made)
    }

    /// The preliminaries of some flows, and their interior faces. Faces that need nothing from other ranks go first,
    /// while the halo is on its way. If the loop is fused, `outcome` gets a block and its field of sums.
    pub fn face_loop(
        &self,
        device: &mut Device,
        domain: &Domain,
        Scheme { kappa, .. }: Scheme,
        (flows, preliminaries): (&[Flow], &HaloExchange),
        outcome: impl Fn(usize, Field) -> FusedOutput,
    ) -> Result<Vec<Launch>> {
        let mut launches = Vec::new();
        for (range, before) in [&preliminaries.start, &preliminaries.finish].into_iter().enumerate() {
            launches.extend(before);
            for (block, (part, &flow)) in domain.parts.iter().zip(flows).enumerate() {
                let (faces, sides, range, net) = (part.faces, part.sides, part.ranges[range], self.flux_sums[block]);
                let interior =
                    FaceFluxes { flow, faces, range, kappa, net, scalar_fluxes: of(&self.scalar_fluxes, block) };
                launches.extend(match (net, part.cell_groups) {
                    (FluxSums::Fused { sums, outer_fluxes }, Some(cell_groups)) => device.prepare(FusedFluxes {
                        interior,
                        cell_groups,
                        sides,
                        outer_fluxes,
                        outcome: outcome(block, sums),
                    })?,
                    _ => device.prepare(interior)?,
                });
            }
        }
        Ok(launches)
    }

    /// The launches that find the ghosts, the gradients and the boundary fluxes of some flows.
    pub fn preliminaries_for(
        &self,
        device: &mut Device,
        domain: &Domain,
        scheme: Scheme,
        flows: &[Flow],
    ) -> Result<HaloExchange> {
        let exchange = |device: &mut Device, order, members: &[fn(&Flow) -> Option<Field>]| {
            let all = members.iter().filter_map(|member| flows.iter().map(member).collect::<Option<Vec<_>>>());
            domain.ghosts.exchange(device, &all.collect::<Vec<_>>(), order)
        };
        let HaloExchange { start: mut launches, finish } =
            exchange(device, Order::Cells, &[|flow| Some(flow.state), |flow| flow.scalars])?;
        let mut outer_gradients = Vec::new();
        for (part, &flow) in domain.parts.iter().zip(flows) {
            let (Scheme { limiter, threshold, .. }, sides) = (scheme, part.sides);
            let mut gradients = (part.stencils.zip(flow.gradients)).map(|(stencils, gradients)| Gradients {
                flow,
                first_row: 0,
                stencils,
                sides,
                limiter,
                threshold,
                gradients,
            });
            // A shock sensor of its own would have to come first.
            if let Some(outer) = gradients.as_mut().filter(|it| it.senses_shocks() || flow.shocks.is_none()) {
                launches.extend(
                    device.prepare(Gradients { flow: Flow { cells: part.early_gradients, ..flow }, ..*outer })?,
                );
                outer.first_row = part.early_gradients;
            }
            outer_gradients.push(gradients);
        }
        launches.extend(finish);
        for (block, ((part, &flow), gradients)) in domain.parts.iter().zip(flows).zip(outer_gradients).enumerate() {
            let (faces, sides) = (part.faces, part.sides);
            if let Some(shocks) = flow.shocks.filter(|_| !gradients.is_some_and(|it| it.senses_shocks())) {
                launches.extend(device.prepare(ShockSensor { flow, faces, sides, shocks })?);
            }
            if let Some((lengths, LowMach { reference_machs: results, cutoff_speed, .. })) =
                part.cell_lengths.zip(flow.low_mach)
            {
                let (frame_speeds, time_weights) =
                    (of(&self.frame_speeds, block), self.pasts.first().map(|past| past.weights));
                launches.extend(device.prepare(ReferenceMachs {
                    flow,
                    faces,
                    sides,
                    lengths,
                    cutoff_speed,
                    frame_speeds,
                    time_weights,
                    results,
                })?);
            }
            if let Some(gradients) = gradients {
                launches.extend(device.prepare(gradients)?);
            }
            if let Some((weights, results)) = part.viscous_weights.zip(flow.transport) {
                launches.extend(device.prepare(TransportCells {
                    flow: Flow { transport: None, ..flow },
                    faces,
                    sides,
                    conditions: self.conditions[block],
                    weights,
                    surroundings: of(&self.surroundings, block),
                    results,
                })?);
            }
            if let Some(results) = flow.sources.filter(|_| flow.has_state_sources()) {
                let (given, inverse_volumes) = (of(&self.given_sources, block), part.inverse_volumes);
                launches.extend(device.prepare(VolumeSources {
                    flow,
                    faces,
                    sides,
                    given,
                    inverse_volumes,
                    results,
                })?);
            }
        }
        // Interfaces and ports wait for other ranks, and messages keep their order, so these go before the halo.
        launches.extend(self.interfaces.launches(device, domain, flows, scheme.kappa)?);
        launches.extend(self.ports.adjust(device, flows)?);
        let HaloExchange { start, finish } = exchange(
            device,
            Order::CellsAtFaces,
            &[|it| it.shocks, |it| it.reference_machs(), |it| it.gradients, |it| it.limiter_values, |it| it.transport],
        )?;
        launches.extend(start);
        for (block, (part, &flow)) in domain.parts.iter().zip(flows).enumerate() {
            let (faces, conditions, net) = (part.faces, self.conditions[block], self.flux_sums[block]);
            let (scalar_fluxes, surface) = (of(&self.scalar_fluxes, block), self.surfaces[block]);
            let Scheme { kappa, .. } = scheme;
            launches.extend(device.prepare(BoundaryFluxes {
                flow,
                faces,
                conditions,
                kappa,
                interface_fluxes: of(&self.interfaces.fluxes, block),
                net,
                scalar_fluxes,
                surface,
            })?);
        }
        Ok(HaloExchange { start: launches, finish })
    }

    /// Replaces the state with one in SI and the mesh's order.
    pub fn write_state(
        &self,
        device: &mut Device,
        domain: &Domain,
        problem: &Problem,
        state: &[Unknowns],
    ) -> Result<()> {
        let scales = problem.scales;
        self.ports.start_levels(device, problem, state)?;
        domain.write_cells(device, &self.states, |cell| scales.scaled(flow_part(state[cell])))?;
        let scalars = |cell: usize| scales.scaled_scalars(scalar_part(state[cell]));
        self.scalars.iter().try_for_each(|fields| domain.write_cells(device, fields, scalars))
    }

    /// The state in the solver's units and the mesh's order.
    pub fn read_state(&self, device: &mut Device, domain: &Domain) -> Result<Vec<Unknowns>> {
        let flow: Vec<Primitive> = domain.read_cells(device, &self.states)?;
        let scalars = self.scalars.as_ref().map(|fields| domain.read_cells(device, fields)).transpose()?;
        let scalars_of = |cell: usize| scalars.as_ref().map_or([0.0; SCALARS], |all| all[cell]);
        Ok(flow.into_par_iter().enumerate().map(|(cell, flow)| unknowns_of(flow, scalars_of(cell))).collect())
    }

    /// The fields that hold the state and any scalars, block by block.
    pub fn unknowns(&self) -> Vec<Field> {
        self.flows.iter().flat_map(|flow| [Some(flow.state), flow.scalars]).flatten().collect()
    }

    /// For each block, the unknowns before the last implicit step in time.
    pub fn last_states(&self) -> Vec<Field> {
        self.pasts.iter().map(|past| past.last).collect()
    }

    /// Forgets the sums and faults that the last state left.
    pub fn clear(&self, device: &mut Device) -> Result<()> {
        for net in &self.flux_sums {
            if let FluxSums::Summed { sums } | FluxSums::FixedPoint { sums, .. } = *net {
                device.write(sums, Values::zeros(sums.element, sums.rows * sums.row.width()))?;
            }
        }
        self.clear_faults(device)
    }

    pub fn clear_faults(&self, device: &mut Device) -> Result<()> {
        device.write(self.faults, Values::zeros(Element::U32, FAULT_WORDS))
    }
}

//! A case joined to its mesh, and checked against it: boundary values, the initial state, and the solver's units.
//!
//! Each part is built from those before it, and [`Problem`] from them all.

pub mod blade_rows;
pub mod boundary_data;
mod cell_fields;
pub mod conditions;
pub mod exterior;
pub mod frame;
pub mod interfaces;
mod loads;
mod model_range;
pub mod radial_equilibrium;
pub mod scales;
pub mod sections;
mod shape;
pub mod span;
mod spread;
mod start;
pub mod stations;
pub mod vortex;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::case::{Axis, Case, Condition, ExtraField, GIVEN_MESH, March, MeshSource, StateField};
use crate::math::Vec3;
use crate::mesh::deformation::Deformation;
use crate::mesh::{Boundary, Mesh, PeriodicPair, WallSet};
use crate::physics::gas::Primitive;
use crate::physics::turbulence::model::LengthScale;
use crate::physics::unknowns::{Unknowns, unknowns_of};
use crate::{Error, InputError, Result};
use blade_rows::BladeRow;
use cell_fields::{at_centres, flow_at_centres};
use conditions::BoundaryConditions;
use exterior::Exterior;
use frame::{Frames, find_axis};
use radial_equilibrium::check_radial_equilibrium;
use scales::Scales;
use start::{Start, initial_flow};

/// Everything that defines a solution, whichever backend finds it.
#[derive(Debug)]
pub struct Problem {
    pub(crate) case: Case,
    pub(crate) mesh: Arc<Mesh>,
    /// The mesh's digest, from before periodic pairs moved any node.
    pub(crate) mesh_digest: u128,
    pub(crate) pairs: Vec<PeriodicPair>,
    axis: Option<Axis>,
    pub(crate) frames: Frames,
    pub(crate) rows: Vec<BladeRow>,
    pub(crate) conditions: BoundaryConditions,
    pub(crate) exterior: Exterior,
    pub(crate) start: Start,
    /// The direction in which a cascade's blades follow each other.
    pub(crate) pitch: Option<Vec3>,
    /// Where the far field's point vortex is, if it has one.
    pub(crate) vortex_centre: Option<Vec3>,
    /// The cell of each probe, by its number in the file.
    pub(crate) probe_cells: Vec<usize>,
    /// For each cell, if the model needs them.
    pub(crate) wall_distances: Vec<f64>,
    pub(crate) scales: Scales,
    /// It is made when first needed, and handed on to the problems that follow from this one.
    deformation: Arc<OnceLock<Deformation>>,
    /// On several ranks: the folder for a converted mesh, and whether this one had to be converted.
    scratch: PathBuf,
    was_converted: bool,
}

impl Problem {
    /// Reads or makes the mesh that the case names.
    pub fn new(case: Case) -> Result<Self> {
        let mut mesh = unscaled_mesh(&case)?;
        scale(&case, &mut mesh)?;
        Self::with_scaled_mesh(case, mesh)
    }

    /// Uses this mesh, in place of the case's. It is in metres, so a `mesh.scale` is refused.
    pub fn with_mesh(case: Case, mesh: Mesh) -> Result<Self> {
        if case.mesh.scale.is_some_and(|scale| scale != 1.0) {
            let error =
                case.error_at(&["mesh", "scale"], "`mesh.scale` does not apply to a mesh that is given in code");
            return Err(error.with_help("remove it, and call `Mesh::scale` unless the mesh is in metres").into());
        }
        Self::with_scaled_mesh(case, mesh)
    }

    fn with_scaled_mesh(case: Case, mut mesh: Mesh) -> Result<Self> {
        let (digest, pairs) = prepare(&case, &mut mesh)?;
        Self::on(case, Arc::new(mesh), digest, pairs, None)
    }

    /// Another case, which shares this one's mesh if it names the same.
    pub fn vary(&self, case: Case) -> Result<Self> {
        if (&case.mesh, &case.periodic) != (&self.case.mesh, &self.case.periodic) {
            return Self::spread(case, self.mesh.ranks(), &self.scratch);
        }
        Self::on(case, self.mesh.clone(), self.mesh_digest, self.pairs.clone(), Some(self))
    }

    /// Builds each part in turn. `like` is a problem on the same mesh, or on the one that this was moved from.
    fn on(
        mut case: Case,
        mut mesh: Arc<Mesh>,
        mesh_digest: u128,
        pairs: Vec<PeriodicPair>,
        like: Option<&Self>,
    ) -> Result<Self> {
        checked_names(&case, &mesh)?;
        if case.is_axisymmetric {
            case.check_revolvable(&mesh, &pairs)?;
        }
        if case.is_axisymmetric != mesh.is_revolved() {
            Arc::make_mut(&mut mesh).set_revolved(case.is_axisymmetric);
        }
        case.check_axis(&mesh)?;
        case.fit_volume_forces(&pairs)?;
        case.fit_wind_axes(&mesh, &pairs)?;
        let probe_cells = locate_probes(&case, &mesh)?;
        let frames = Frames::new(&case, mesh.clone())?;
        frames.check_pairs(&case, &pairs)?;

        let (axis, conditions) = (find_axis(&case, &pairs), BoundaryConditions::new(&case, mesh.clone()));
        let exterior = Exterior::new(&case, &conditions, &frames, axis)?;
        check_radial_equilibrium(&case, &conditions, axis)?;
        let pitch = blade_rows::cascade_direction(&conditions, &exterior, &pairs);
        let rows = blade_rows::find(&case, &conditions, &frames, &pairs, (axis, pitch))?;
        let flow = initial_flow(&case, &conditions, &exterior)?;
        let start = Start::new(&case, &conditions, &exterior, &frames, &flow)?;
        let scales = Scales::new(&mesh, &case, flow.into_iter().chain(exterior.states(&case.gas)))?;

        let walls: Vec<_> = rows.iter().map(|row| row.walls.clone()).collect();
        let known =
            like.filter(|it| it.mesh_digest == mesh_digest && !it.wall_distances.is_empty() && it.wall_sets() == walls);
        let wall_distances = match case.model.properties().length_scale {
            None | Some(LengthScale::Mixing { fades_at_walls: false, .. }) => Vec::new(),
            Some(_) => known.map_or_else(|| mesh.distances_within(&walls), |it| it.wall_distances.clone()),
        };
        let with_same_walls = like.filter(|it| it.has_boundaries_like(&conditions));
        let problem = Self {
            vortex_centre: vortex::centre(&case, &conditions)?
                .map(|own| with_same_walls.and_then(|it| it.vortex_centre).unwrap_or(own)),
            deformation: with_same_walls.map(|it| it.deformation.clone()).unwrap_or_default(),
            pitch,
            frames,
            rows,
            scratch: like.map(|like| like.scratch.clone()).unwrap_or_default(),
            was_converted: false,
            case,
            mesh,
            mesh_digest,
            pairs,
            axis,
            conditions,
            exterior,
            start,
            probe_cells,
            wall_distances,
            scales,
        };
        problem.check_interfaces()?;
        problem.check_keys_that_need_loads()?;
        problem.check_fields()?;
        problem.check_sections()?;
        problem.check_stations()?;
        // An exact solution that cannot be evaluated should not come to light only after the run.
        let end = if let March::Unsteady { end_time, .. } = problem.case.march { end_time } else { 0.0 };
        problem.exact_flow(end)?;
        problem.nu_tilde_at_centres(problem.case.exact.as_ref(), end)?;
        Ok(problem)
    }

    /// Refuses a field that could not be found at the end of the run.
    fn check_fields(&self) -> Result<()> {
        let has_gradients = self.case.model.is_viscous() || self.case.numerics.order == 2;
        for &field in &self.case.output.fields {
            let lack = match field {
                ExtraField::Vorticity | ExtraField::QCriterion if !has_gradients => {
                    "an inviscid run of first order has no gradients"
                }
                ExtraField::WallDistance if self.conditions.walls().is_empty() => "the case has no wall",
                _ => continue,
            };
            let message = format!("`output.fields` asks for `{}`, but {lack}", field.name());
            return Err(self.case.error_at(&["output", "fields"], message).with_help("remove it").into());
        }
        Ok(())
    }

    /// The case.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// What is allowed on this mesh but probably not meant, besides the case's own warnings.
    pub fn warnings(&self) -> Vec<String> {
        // Meshers write metres whatever the model's size, so only another unit is taken seriously.
        let units =
            self.case.mesh.scale.zip(self.mesh.file_unit()).filter(|&(scale, unit)| unit != 1.0 && unit != scale);
        let overruled = units.map(|(scale, unit)| {
            format!("the mesh file's unit is {unit} m, and `mesh.scale` takes it for {scale} m instead")
        });
        let of_mesh = self.mesh.notes().into_iter().chain(overruled).chain(self.cost_of_converting());
        let nodes_of = |boundary: &Boundary| boundary.faces.clone().flat_map(|face| &self.mesh.face_nodes[face]);
        let touches_far_field = |name: &str| {
            let own: HashSet<_> = self.mesh.boundaries.iter().filter(|it| it.name == name).flat_map(nodes_of).collect();
            self.conditions
                .faces_where(|it| matches!(it, Condition::Farfield))
                .any(|face| self.mesh.face_nodes[face].iter().any(|node| own.contains(node)))
        };
        let of_conditions = self.case.outlets_against_far_field(touches_far_field);
        (self.frames.walls_that_move_through_themselves(&self.case, &self.conditions))
            .into_iter()
            .chain(model_range::beyond_the_model(&self.case, &self.conditions, &self.frames))
            .chain(of_conditions)
            .chain(of_mesh)
            .collect()
    }

    /// The mesh, with periodic boundaries made to match exactly.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The periodic pairs, with the motions found for them.
    pub fn periodic_pairs(&self) -> &[PeriodicPair] {
        &self.pairs
    }

    /// Five for the flow, and those of the turbulence model.
    pub fn equations(&self) -> usize {
        self.case.model.equations()
    }

    /// That of the frame or of an axisymmetric flow, or else of the first rotational periodic pair.
    pub fn axis(&self) -> Option<Axis> {
        self.axis
    }

    /// The walls that each blade row sees.
    pub(crate) fn wall_sets(&self) -> Vec<WallSet> {
        self.rows.iter().map(|row| row.walls.clone()).collect()
    }

    pub(crate) fn row_of_zone(&self, zone: usize) -> &BladeRow {
        self.rows.iter().find(|row| row.walls.zones.contains(&zone)).expect("each zone is in a row")
    }

    pub(crate) fn row_of_boundary(&self, boundary: usize) -> &BladeRow {
        self.row_of_zone(self.frames.zone_of_boundary(boundary))
    }

    /// The initial flow, in SI and the mesh's order, as are the results of the next four methods.
    pub(crate) fn initial_flow(&self) -> Result<Vec<Primitive>> {
        initial_flow(&self.case, &self.conditions, &self.exterior)
    }

    pub(crate) fn initial_state(&self) -> Result<Vec<Unknowns>> {
        let (flow, nu_tilde) = (self.initial_flow()?, self.nu_tilde_at_centres(self.case.initial.as_ref(), 0.0)?);
        let with_scalars = |(cell, state): (usize, Primitive)| {
            let nu = self.case.gas.kinematic_viscosity(state.density, state.pressure);
            let wall_distance = self.wall_distances.get(cell).copied().unwrap_or(f64::INFINITY);
            let relative_speed = (state.velocity - self.frames.cell_velocity(cell)).length();
            let starting = self.start.cell(nu, wall_distance, relative_speed);
            let mut scalars = self.case.model.initial(self.start.ambient_scalars, starting);
            scalars[0] = nu_tilde.as_ref().map_or(scalars[0], |given| given[cell]);
            unknowns_of(state, scalars)
        };
        Ok(flow.into_par_iter().enumerate().map(with_scalars).collect())
    }

    pub(crate) fn exact_flow(&self, time: f64) -> Result<Option<Vec<Primitive>>> {
        let placements = self.frames.placements(&self.case, time);
        let at = |field| flow_at_centres(&self.case, &self.mesh, field, time, placements.as_deref());
        self.case.exact.as_ref().map(at).transpose()
    }

    pub(crate) fn nu_tilde_at_centres(&self, field: Option<&StateField>, time: f64) -> Result<Option<Vec<f64>>> {
        let Some(field) = field else { return Ok(None) };
        let placements = self.frames.placements(&self.case, time);
        Ok(at_centres(&self.mesh, placements.as_deref(), |point, _| field.nu_tilde(point, time))?.into_iter().collect())
    }

    /// The case's source terms, per volume.
    pub(crate) fn sources(&self) -> Result<Option<Vec<[f64; 6]>>> {
        self.case.source.as_ref().map(|source| at_centres(&self.mesh, None, |point, _| source.at(point))).transpose()
    }

    pub(crate) fn is_implicit(&self) -> bool {
        self.case.march.is_implicit()
    }
}

fn unscaled_mesh(case: &Case) -> Result<Mesh> {
    match &case.mesh.source {
        MeshSource::File(path) if path.ends_with(GIVEN_MESH) => {
            let help = "set `mesh.file` or `mesh.box`, or give a mesh to `Problem::with_mesh`";
            Err(InputError::new("the case names no mesh").with_help(help).into())
        }
        source if let Some(path) = source.files().iter().find(|path| !path.exists()) => {
            let error = case.error_at(&["mesh", "file"], format!("there is no mesh file {}", path.display()));
            Err(error.with_help("a path in a case starts from the case file's folder").into())
        }
        MeshSource::File(path) => Mesh::read_unscaled(path, case.mesh.naming),
        MeshSource::Files(paths) => Mesh::read_joined(paths, case.mesh.naming),
        MeshSource::Box(shape) => shape.build().map_err(|error| match error {
            Error::Input(error) if error.file.is_none() => placed(case, &["mesh", "box"], error).into(),
            other => other,
        }),
    }
}

fn scale(case: &Case, mesh: &mut Mesh) -> Result<()> {
    let scale = case.mesh.scale.or(mesh.file_unit()).unwrap_or(1.0);
    Ok(mesh.scale(scale).map_err(|error| placed(case, &["mesh", "scale"], error))?)
}

/// Gives the digest of a scaled mesh, and its periodic pairs.
fn prepare(case: &Case, mesh: &mut Mesh) -> Result<(u128, Vec<PeriodicPair>)> {
    mesh.set_revolved(false);
    Ok((mesh.digest()?, pair_up(case, mesh)?))
}

fn pair_up(case: &Case, mesh: &mut Mesh) -> Result<Vec<PeriodicPair>> {
    let (names, mut pairs) = (checked_names(case, mesh)?, Vec::new());
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for (index, periodic) in case.periodic.iter().enumerate() {
        for [first, second] in periodic.pairs_among(&names) {
            let pair = mesh.pair(first, second, periodic.motion);
            pairs.push(pair.map_err(|error| placed(case, &["periodic", &index.to_string()], error))?);
        }
    }
    Ok(pairs)
}

/// The names of the mesh's boundaries, once the case is checked against them.
fn checked_names(case: &Case, mesh: &Mesh) -> Result<Vec<String>> {
    let names: Vec<_> = mesh.boundaries.iter().map(|boundary| boundary.name.as_str()).collect();
    case.check_against(mesh.dimension, mesh.plane(), &names)?;
    Ok(names.into_iter().map(str::to_owned).collect())
}

/// Puts an error from another layer at the key that led to it.
fn placed(case: &Case, key: &[&str], error: InputError) -> InputError {
    InputError { help: error.help, ..case.error_at(key, error.message) }
}

fn locate_probes(case: &Case, mesh: &Mesh) -> Result<Vec<usize>> {
    let locate = |probe: &crate::case::Probe| {
        let own = mesh.locate(probe.point).map(|cell| mesh.cell_number(cell));
        mesh.ranks().gather(Vec::from_iter(own))?.into_iter().min().ok_or_else(|| {
            let [low, high] = mesh.bounds();
            let message = format!("the probe `{}` at {} is in no cell", probe.name, probe.point);
            let help = format!("move it into the fluid: the mesh reaches from {low} to {high}");
            case.error_at(&["output", "probes", &probe.name], message).with_help(help).into()
        })
    };
    case.output.probes.iter().map(locate).collect()
}

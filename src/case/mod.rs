//! The case file, read into a checked [`Case`] with every default filled in.
//!
//! Quantities are SI and angles are degrees. `docs/case.md` lists the keys.

mod against_mesh;
mod atmosphere;
mod axisymmetry;
mod boundary;
mod builder;
mod consistency;
mod draft;
mod field;
mod freestream;
mod gas;
mod machine;
mod march;
mod mesh_input;
mod model;
mod numerics;
mod output;
mod reference;
mod resolved;
mod rotation;
mod schema;
mod source;
mod syntax;
pub(crate) mod variables;
mod volume_forces;
mod wind_axes;

use std::path::{Path, PathBuf};

pub(crate) use atmosphere::SEA_LEVEL;
pub(crate) use boundary::port::{Inlet, Outlet, SupersonicInlet, VelocityInlet};
pub(crate) use boundary::profile::{Profile, VectorProfile};
pub(crate) use boundary::wall::{Wall, WallHeat, WallLaw};
pub(crate) use boundary::{Boundary, Condition, Periodic, Prescribed, PrescribedVelocity, stands_for};
pub use builder::CaseBuilder;
pub(crate) use builder::GIVEN_MESH;
#[doc(hidden)]
pub use draft::Draft;
pub(crate) use field::StateField;
pub(crate) use freestream::{Freestream, Up};
pub(crate) use gas::{Gas, State, Viscosity};
pub(crate) use machine::{Interface, InterfaceKind, Machine, Zone};
#[doc(hidden)]
pub use march::LARGEST_SAFE_CFL;
pub use march::{March, SteadyMethod, Step, UnsteadyMethod};
pub(crate) use mesh_input::{MeshInput, MeshSource};
pub(crate) use model::Turbulence;
pub use numerics::{Gradient, Numerics, Precision, Scatter};
pub(crate) use output::{Along, ExtraField, Output, Probe, Section, Volume};
pub(crate) use reference::Reference;
pub(crate) use rotation::{RigidMotion, Rotation};
pub(crate) use source::Source;

use crate::math::Vec3;
pub(crate) use crate::mesh::Axis;
pub use crate::physics::flux::Flux;
pub use crate::physics::limiter::Limiter;
pub use crate::physics::shock::ShockFix;
pub use crate::physics::turbulence::Model;
use crate::{InputError, Result};
use model::ModelChoices;
pub(crate) use model::SstVariant;
use syntax::document::Node;
pub(crate) use syntax::document::split_setting;
use syntax::expression::Variables;
pub(crate) use syntax::hint;

/// A result that can only fail through the case's own fault.
type Checked<T> = std::result::Result<T, InputError>;

/// What to solve, and how. It is checked as it is read, so its keys are the only way to change it.
#[derive(Debug, Clone)]
pub struct Case {
    /// Where the mesh comes from.
    pub(crate) mesh: MeshInput,
    /// The equations. With sa or sst, the march is implicit.
    pub(crate) model: Model,
    /// The form of the turbulence model.
    pub(crate) choices: ModelChoices,
    /// Whether a 2D mesh is the meridional plane of a flow about the x axis.
    pub(crate) is_axisymmetric: bool,
    /// In N/m³.
    pub(crate) body_force: Vec3,
    /// In m/s².
    pub(crate) gravity: Vec3,
    /// The part of it that pressure can hold up. That along a periodic shift drives the flow instead. The mesh settles it.
    pub(crate) held_gravity: Vec3,
    /// Whether the far field has the point-vortex correction.
    pub(crate) has_vortex: bool,
    /// Of an LES model: its mixing length over the size of a cell.
    pub(crate) subgrid_constant: f64,
    /// The rotating frame, in which the mesh is fixed. Velocities stay absolute.
    pub(crate) frame: Option<Rotation>,
    /// The zones that have a frame of their own.
    pub(crate) zones: Vec<Zone>,
    /// In the order of the file.
    pub(crate) interfaces: Vec<Interface>,
    /// What a machine's figures are between.
    pub(crate) machine: Machine,
    /// The fluid.
    pub(crate) gas: Gas,
    /// The flow far away. There is one whenever a boundary is a far field.
    pub(crate) freestream: Option<Freestream>,
    /// The upward axis, with or without a free stream. The mesh settles it.
    pub(crate) up: Up,
    /// The state to start from. Without it, there is a free stream, an inlet or a supersonic inlet.
    pub(crate) initial: Option<StateField>,
    /// The solution to measure errors against.
    pub(crate) exact: Option<StateField>,
    /// What is added to the equations.
    pub(crate) source: Option<Source>,
    /// The boundaries that are not periodic, in the order of the file.
    pub(crate) boundaries: Vec<Boundary>,
    /// The periodic pairs, in the order of the file.
    pub(crate) periodic: Vec<Periodic>,
    /// What loads and coefficients refer to.
    pub(crate) reference: Reference,
    /// The scheme in space.
    pub(crate) numerics: Numerics,
    /// How to advance, and when to stop.
    pub(crate) march: March,
    /// What to write.
    pub(crate) output: Output,
    pub(crate) warnings: Vec<String>,
    document: Node,
    /// What its paths are relative to.
    folder: PathBuf,
}

impl Case {
    /// Reads a case file, and changes it by `settings`, each of the form `KEY=VALUE`.
    pub fn load(path: &Path, settings: &[String]) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|reason| {
            InputError::new(format!("cannot read the case: {reason}"))
                .in_file(path)
                .with_help("give the path of a TOML case file, saved as UTF-8")
        })?;
        let document = Node::parse(&text, Some(path), settings)?;
        Ok(Self::read(document, path.parent().unwrap_or(Path::new("")))?)
    }

    /// As [`load`](Self::load), from text. Paths are relative to the working folder.
    ///
    /// ```
    /// use faceflux::case::{Case, Flux};
    ///
    /// let text = "mesh.file = 'wing.su2'\nfreestream.mach = 0.8";
    /// let case = Case::parse(text, &["numerics.flux=hllc".into()])?;
    /// assert_eq!(case.numerics().flux, Flux::Hllc);
    /// # Ok::<(), faceflux::Error>(())
    /// ```
    pub fn parse(text: &str, settings: &[String]) -> Result<Self> {
        Ok(Self::read(Node::parse(text, None, settings)?, Path::new(""))?)
    }

    /// A copy that further `settings` have changed.
    pub fn with(&self, settings: &[impl AsRef<str>]) -> Result<Self> {
        let mut document = self.document.clone();
        settings.iter().try_for_each(|setting| document.apply(setting.as_ref()))?;
        Ok(Self::read(document, &self.folder)?)
    }

    /// The equations.
    pub fn model(&self) -> Model {
        self.model
    }

    /// The scheme in space, with each `auto` still open.
    pub fn numerics(&self) -> Numerics {
        self.numerics
    }

    /// How to advance, and when to stop.
    pub fn march(&self) -> March {
        self.march
    }

    /// What is allowed but probably not meant, each with its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether both name the same mesh, at the same scale.
    #[doc(hidden)]
    pub fn has_mesh_of(&self, other: &Self) -> bool {
        self.mesh == other.mesh
    }

    /// An error placed at the line or setting that gave a key, such as `["periodic", "0"]` or
    /// `["output", "probes", "wake"]`. A key that was left out is placed at its table.
    pub(crate) fn error_at(&self, key_path: &[&str], message: impl Into<String>) -> InputError {
        self.document.deepest(key_path).error(message)
    }

    /// The free stream's turbulence, else the first inlet's. A supersonic one has no keys for it.
    pub(crate) fn turbulence(&self) -> Turbulence {
        let of_inlet = |boundary: &Boundary| boundary.condition.turbulence().map(|it| it.uniform);
        let of_stream = self.freestream.map(|stream| stream.turbulence);
        let by_default = self.boundaries.iter().any(|it| it.condition.is_inlet()).then_some(Turbulence::OF_MACHINE);
        of_stream.or_else(|| self.boundaries.iter().find_map(of_inlet)).or(by_default).unwrap_or_default()
    }

    /// In Pa. There is none without a moving free stream, or a reference pressure, density and speed.
    pub(crate) fn dynamic_pressure(&self) -> Option<f64> {
        let reference = &self.reference;
        let (density, speed) = match self.freestream {
            Some(stream) => (stream.density, reference.speed.unwrap_or(stream.speed)),
            None => reference.pressure.and(reference.density.zip(reference.speed))?,
        };
        (speed > 0.0).then_some(0.5 * density * speed * speed)
    }

    /// The pressure that coefficients are taken relative to.
    pub(crate) fn ambient_pressure(&self) -> f64 {
        self.freestream.map(|stream| stream.pressure).or(self.reference.pressure).unwrap_or(0.0)
    }

    /// Whether a body force or gravity acts.
    pub(crate) fn has_volume_forces(&self) -> bool {
        [self.body_force, self.gravity] != [Vec3::ZERO; 2]
    }

    /// What gravity makes of a pressure that is given at the origin, at another point of an isothermal atmosphere.
    pub(crate) fn hydrostatic_ratio(&self, point: Vec3, temperature: f64) -> f64 {
        (self.held_gravity.dot(point) / (self.gas.gas_constant * temperature)).exp()
    }

    /// The table that gives one of the mesh's boundaries its condition.
    pub(crate) fn boundary(&self, in_mesh: &str) -> Option<&Boundary> {
        let own = self.boundaries.iter().find(|it| it.name == in_mesh);
        let is_paired = || {
            let pairs = self.periodic.iter().map(|it| &it.names).chain(self.interfaces.iter().map(|it| &it.names));
            pairs.flatten().any(|name| name == in_mesh)
        };
        own.or_else(|| self.boundaries.iter().find(|it| stands_for(&it.name, in_mesh) && !is_paired()))
    }

    fn read(mut document: Node, folder: &Path) -> Checked<Self> {
        schema::check(&document)?;
        boundary::profile_file::embed_tables(&mut document, folder)?;
        let (root, mut warnings) = (&document, Vec::new());
        let (frame, zones) = (root.read("frame", Rotation::of_frame)?, Zone::read_all(root)?);
        let model = Model::of(root, &mut warnings)?;
        let march = March::read(root, model, &mut warnings)?;
        let mesh = MeshInput::read(root, folder)?;
        let gas = Gas::read(root)?;
        let freestream = root.read("freestream", |table| Freestream::read(table, &gas))?;
        Model::check_named(root)?;
        let stream = freestream.as_ref();
        let mut case = Self {
            mesh,
            model,
            choices: ModelChoices::read(root, model, march)?,
            is_axisymmetric: root.read("physics.axisymmetric", Node::flag)?.unwrap_or(false),
            body_force: root.read("physics.body_force", Node::vector)?.unwrap_or(Vec3::ZERO),
            gravity: root.read("physics.gravity", Node::vector)?.unwrap_or(Vec3::ZERO),
            held_gravity: Vec3::ZERO,
            has_vortex: boundary::has_vortex(root)?,
            subgrid_constant: root
                .read("physics.subgrid_constant", Node::positive)?
                .unwrap_or(model.default_subgrid_constant()),
            frame,
            zones,
            interfaces: Interface::read_all(root)?,
            machine: Machine::read(root)?,
            gas,
            freestream,
            up: Up::Z,
            initial: root.read("initial", |table| StateField::read(table, model, stream, Variables::Space))?,
            exact: root.read("exact", |table| StateField::read(table, model, stream, Variables::SpaceAndTime))?,
            source: root.read("source", |table| Source::read(table, model))?,
            boundaries: Boundary::read_all(root, model, &gas, stream, &mut warnings)?,
            periodic: Periodic::read_all(root)?,
            reference: Reference::read(root, &mut warnings)?,
            numerics: Numerics::read(root, model, &mut warnings)?,
            march,
            output: Output::read(root, march, &mut warnings)?,
            warnings,
            document,
            folder: folder.to_owned(),
        };
        case.check_start()?;
        case.check_pressure_level()?;
        case.check_axisymmetry()?;
        case.check_interfaces()?;
        case.check_fixed_lift()?;
        case.check_vortex()?;
        case.warnings.extend(case.contradictions());
        Ok(case)
    }

    fn check_start(&self) -> Checked<()> {
        let feeds = |it: &Boundary| it.condition.is_inlet();
        if self.initial.is_some() || self.freestream.is_some() || self.boundaries.iter().any(feeds) {
            return Ok(());
        }
        Err(self
            .error_at(&["initial"], "the case gives no state to start from")
            .with_help("add [freestream] with `mach`, [initial] with `pressure` and `temperature`, or an inlet"))
    }

    /// Mass flows and velocities alone leave the pressure open, unless a run follows time from a given state.
    fn check_pressure_level(&self) -> Checked<()> {
        let fixes_flow = |it: &Condition| it.target_flow().is_some() || matches!(it, Condition::VelocityInlet(_));
        let Some(port) = self.boundaries.iter().rfind(|it| fixes_flow(&it.condition)) else { return Ok(()) };
        let is_steady = matches!(self.march, March::Steady { .. });
        let has_start = self.initial.is_some() || self.freestream.is_some();
        // Flow chokes on its way to a supersonic outlet, which takes a certain pressure.
        let sets_level = |Boundary { condition, .. }: &Boundary| match matches!(condition, Condition::SupersonicOutlet)
        {
            true => has_start,
            false => !condition.is_solid() && !fixes_flow(condition),
        };
        if self.boundaries.iter().any(sets_level) || (has_start && !is_steady) {
            return Ok(());
        }
        let (key, given) =
            port.condition.target_flow().map_or(("velocity", "velocities"), |_| ("mass_flow", "mass flows"));
        Err(self
            .error_at(&["boundary", &port.name, key], format!("no boundary gives a pressure, so {given} fix no state"))
            .with_help("give the inlet a `total_pressure`, or the outlet a `pressure`"))
    }
}

#[cfg(test)]
mod tests;

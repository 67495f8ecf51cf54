//! `[physics]`, and the turbulence that enters the domain.

use super::{Checked, March, Model, Node};
use crate::choice::choice;
use crate::physics::turbulence::model::LengthScale;

/// Keys that only some models read, and the tables that they stand in. Other models allow them, so that one case runs
/// under every model.
const MODEL_KEYS: &[(&[&str], &[&str])] = &[
    (&["gas"], &["prandtl", "turbulent_prandtl"]),
    (&["physics"], &["ft2", "rotation_correction", "variant", "sustain", "qcr", "subgrid_constant"]),
    (&["numerics"], &["turbulence_order"]),
    (&["freestream", "boundary.*"], &["nu_tilde_ratio"]),
    (&["freestream", "boundary.*"], &["turbulence_intensity", "viscosity_ratio"]),
    (&["boundary.*"], &["wall_law"]),
    (&["initial", "exact", "source"], &["nu_tilde"]),
];

impl Model {
    /// It is zero for a model that has no mixing length.
    pub(super) fn default_subgrid_constant(self) -> f64 {
        match self.properties().length_scale {
            Some(LengthScale::Mixing { default_constant, .. }) => default_constant,
            Some(LengthScale::WallDistance) | None => 0.0,
        }
    }

    pub(super) fn of(root: &Node, warnings: &mut Vec<String>) -> Checked<Self> {
        let named: Vec<_> = Self::ALL.iter().copied().filter(|model| *model == model.named()).collect();
        let mut model = root.read("physics.model", |node| node.one_of(&named, Self::name))?.unwrap_or(Self::Euler);
        if model.is_extended_by(root, "transition", "lm2009", "\"sst\"")? {
            model = Self::SstTransition;
        }
        for (tables, names) in MODEL_KEYS {
            for table in tables.iter().flat_map(|pattern| root.select(pattern)) {
                let unread = names.iter().filter(|name| !model.reads(name)).filter_map(|name| table.get(name));
                warnings.extend(unread.map(|entry| model.ignores(entry)));
            }
        }
        if root.get("freestream.reynolds").is_none() {
            let laws = ["gas.viscosity", "gas.sutherland"].map(|key| root.get(key).filter(|_| !model.is_viscous()));
            warnings.extend(laws.into_iter().flatten().map(|entry| model.ignores(entry) + " without `reynolds`"));
            let length = root.get("freestream.reynolds_length");
            warnings.extend(length.map(|entry| entry.warning("has no effect without `reynolds`")));
        }
        Ok(model)
    }

    /// What `physics.model` says for it.
    pub(super) fn named(self) -> Self {
        if self == Self::SstTransition { Self::Sst } else { self }
    }

    /// Whether a key of `[physics]` is this word, and not "none". Only the `models` that read it allow that.
    fn is_extended_by(self, root: &Node, name: &str, word: &'static str, models: &str) -> Checked<bool> {
        let Some(node) = root.get(&format!("physics.{name}")) else { return Ok(false) };
        let is_on = node.one_of(&["none", word], |it| it)? == word;
        if is_on && !self.reads(name) {
            let message = format!("`physics.{name}` = {word:?} does not work with the {} model", self.name());
            return Err(node.error(message).with_help(format!("set `physics.model` to {models}")));
        }
        Ok(is_on)
    }

    /// A Reynolds number means viscous flow, which the default model is not.
    pub(super) fn check_named(root: &Node) -> Checked<()> {
        match (root.get("freestream.reynolds"), root.get("physics.model")) {
            (Some(reynolds), None) => {
                Err(reynolds.error("`freestream.reynolds` is given, but `physics.model` is not").with_help(
                    "add [physics] with `model = \"laminar\"`, \"sa\" or \"sst\", or with \"euler\" for inviscid flow",
                ))
            }
            _ => Ok(()),
        }
    }

    /// The warning that this model does not read `entry`.
    pub(super) fn ignores(self, entry: &Node) -> String {
        entry.warning(&format!("has no effect under the {} model", self.name()))
    }
}

choice! {
    /// A form of SST, by its name in NASA's Turbulence Modeling Resource.
    SstVariant {
        /// Production by the vorticity.
        Vm = "vm",
        /// Production by the strain rate, with the constants of 2003.
        Of2003m = "2003m",
    }
}

/// What `[physics]` chooses within a turbulence model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ModelChoices {
    /// Whether SA has its ft2 term, which keeps a flow laminar where ν̃ is small.
    pub ft2: bool,
    pub rotation_correction: bool,
    pub variant: SstVariant,
    pub sustain: bool,
    pub qcr: bool,
    pub is_detached_eddy: bool,
}

impl ModelChoices {
    /// A flag that the model does not read is off.
    pub(super) fn read(root: &Node, model: Model, march: March) -> Checked<Self> {
        let is_detached_eddy = model.is_extended_by(root, "hybrid", "ddes", "\"sa\" or \"sst\"")?;
        if is_detached_eddy && !march.is_unsteady() {
            let error =
                root.deepest(&["physics", "hybrid"]).error("`physics.hybrid` = \"ddes\" does not work in a steady run");
            return Err(error.with_help("add [unsteady] with `method = \"bdf2\"`"));
        }
        // The transition model was calibrated on the form of 2003.
        let usual_variant = if model == Model::SstTransition { SstVariant::Of2003m } else { SstVariant::Vm };
        let flag = |name: &str, default: bool| {
            Checked::Ok(root.read(&format!("physics.{name}"), Node::flag)?.unwrap_or(default) && model.reads(name))
        };
        Ok(Self {
            ft2: flag("ft2", true)?,
            rotation_correction: flag("rotation_correction", false)?,
            variant: root.read("physics.variant", Node::choice)?.unwrap_or(usual_variant),
            sustain: flag("sustain", false)?,
            qcr: flag("qcr", false)?,
            is_detached_eddy,
        })
    }
}

/// The turbulence of the flow that enters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Turbulence {
    /// Spalart and Allmaras's variable over the kinematic viscosity.
    pub nu_tilde_ratio: f64,
    /// The velocity's fluctuation as a fraction of the speed.
    pub intensity: f64,
    /// The eddy viscosity over the molecular one.
    pub viscosity_ratio: f64,
}

impl Default for Turbulence {
    fn default() -> Self {
        Self { nu_tilde_ratio: 3.0, intensity: 0.001, viscosity_ratio: 1.0 }
    }
}

impl Turbulence {
    /// The default of an inlet where there is no free stream. At a wind tunnel's level, SST stalls a compressor.
    pub(super) const OF_MACHINE: Self = Self { nu_tilde_ratio: 3.0, intensity: 0.03, viscosity_ratio: 100.0 };

    pub(super) const KEYS: [&str; 3] = ["nu_tilde_ratio", "turbulence_intensity", "viscosity_ratio"];

    /// `entry` gives that of a key.
    pub(super) fn read<'a>(entry: impl Fn(&str) -> Option<&'a Node>, default: Self) -> Checked<Self> {
        let fraction = |node: &Node| node.number_that("a fraction above 0 and up to 1", |it| it > 0.0 && it <= 1.0);
        let [nu_tilde_ratio, intensity, viscosity_ratio] = Self::KEYS.map(entry);
        Ok(Self {
            nu_tilde_ratio: nu_tilde_ratio.map_or(Ok(default.nu_tilde_ratio), Node::non_negative)?,
            intensity: intensity.map_or(Ok(default.intensity), fraction)?,
            viscosity_ratio: viscosity_ratio.map_or(Ok(default.viscosity_ratio), Node::positive)?,
        })
    }
}

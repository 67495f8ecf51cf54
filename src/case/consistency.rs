//! Warnings of conditions that contradict each other, or that leave no steady state.

use super::{Case, Checked, Condition, Freestream, March, RigidMotion, SteadyMethod, Wall, WallHeat};
use crate::InputError;

const MACH_TOLERANCE: f64 = 0.02;
/// Where an inlet feeds the free stream, an outlet's pressure may differ from it by the losses or the diffusion between.
const DUCT_MACH_TOLERANCE: f64 = 0.3;
const TEMPERATURE_TOLERANCE: f64 = 0.01;

impl Case {
    pub(crate) fn has_far_field(&self) -> bool {
        self.boundaries.iter().any(|boundary| matches!(boundary.condition, Condition::Farfield))
    }

    /// Whether no gas can enter or leave.
    pub(crate) fn is_closed(&self) -> bool {
        self.boundaries.iter().all(|it| it.condition.is_solid())
    }

    /// Whether no energy can either.
    pub(crate) fn is_isolated(&self) -> bool {
        let is_idle =
            |wall: &Wall| matches!(wall.heat, WallHeat::Flux(0.0)) && !wall.motion.is_some_and(RigidMotion::is_moving);
        self.is_closed()
            && self.source.is_none()
            && (self.periodic.is_empty() || !self.has_volume_forces())
            && !self.has_moving_frame()
            && self.viscous_walls().all(is_idle)
    }

    pub(crate) fn has_isothermal_wall(&self) -> bool {
        self.viscous_walls().any(|wall| matches!(wall.heat, WallHeat::Temperature(_)))
    }

    fn viscous_walls(&self) -> impl Iterator<Item = &Wall> {
        self.boundaries.iter().filter_map(|boundary| match &boundary.condition {
            Condition::Wall(wall) if self.model.is_viscous() => Some(wall),
            _ => None,
        })
    }

    /// The lift coefficient that the run is to reach.
    pub(crate) fn target_lift(&self) -> Option<f64> {
        self.freestream?.cl
    }

    /// Refuses `freestream.cl` where the angle of attack could not be searched for.
    pub(super) fn check_fixed_lift(&self) -> Checked<()> {
        let (fault, help) = match self.march {
            _ if self.target_lift().is_none() => return Ok(()),
            March::Unsteady { .. } => ("in an unsteady run", "find `alpha` in a steady run first, and give that"),
            March::Steady { method: SteadyMethod::Explicit, .. } => {
                ("with the explicit method", "remove `steady.method`")
            }
            _ if !self.has_far_field() => ("with no far field", "make the outer boundary a `farfield`, or remove it"),
            _ if self.freestream.is_some_and(|it| it.mach == 0.0) => ("in still air", "remove it"),
            _ if self.has_moving_frame() => ("in a rotating frame", "remove it, and give `alpha`"),
            March::Steady { .. } => return Ok(()),
        };
        Err(self.error_at(&["freestream", "cl"], format!("`freestream.cl` does not work {fault}")).with_help(help))
    }

    /// Refuses the point-vortex correction where the far flow is not that of one vortex in a steady stream.
    pub(super) fn check_vortex(&self) -> Checked<()> {
        let has = |is_wanted: fn(&Condition) -> bool| self.boundaries.iter().any(|it| is_wanted(&it.condition));
        let is_left_out = |it: &super::Boundary| {
            matches!(it.condition, Condition::Wall(_))
                && self.reference.boundaries.as_ref().is_some_and(|names| !names.contains(&it.name))
        };
        let fault = match self.march {
            _ if !self.has_vortex => return Ok(()),
            March::Unsteady { .. } => "in an unsteady run",
            March::Steady { method: SteadyMethod::Explicit, .. } => "with the explicit method",
            _ if self.freestream.is_some_and(|it| it.mach == 0.0 || it.mach >= 1.0) => "unless the stream is subsonic",
            _ if self.is_axisymmetric => "in axisymmetric flow",
            _ if self.has_moving_frame() => "in a rotating frame",
            _ if self.has_volume_forces() => "with a body force or gravity",
            _ if !self.periodic.is_empty() || has(|it| matches!(it, Condition::Symmetry)) => {
                "with a periodic pair or a symmetry plane"
            }
            _ if !has(|it| matches!(it, Condition::Wall(_))) => "with no wall",
            _ if self.boundaries.iter().any(is_left_out) => "while `reference.boundaries` leaves out a wall",
            March::Steady { .. } => return Ok(()),
        };
        Err(self.vortex_error(fault))
    }

    pub(crate) fn vortex_error(&self, fault: &str) -> InputError {
        let key = self.document.select("boundary.*.vortex")[0];
        key.error(format!("`{}` does not work {fault}", key.key)).with_help("remove it")
    }

    /// Those with one pressure all over, and that pressure.
    fn outlets(&self) -> impl Iterator<Item = (&str, f64)> {
        self.boundaries.iter().filter_map(|boundary| match &boundary.condition {
            Condition::Outlet(outlet) => Some((boundary.name.as_str(), outlet.drive.uniform_pressure()?)),
            _ => None,
        })
    }

    /// Each uniform inlet's name, total pressure and total temperature.
    fn inlets(&self) -> impl Iterator<Item = (&str, f64, f64)> {
        self.boundaries.iter().filter_map(|boundary| match &boundary.condition {
            Condition::Inlet(inlet) => {
                Some((boundary.name.as_str(), inlet.drive.uniform_pressure()?, inlet.total_temperature.constant()?))
            }
            _ => None,
        })
    }

    fn warning_at(&self, key_path: &[&str], text: &str) -> String {
        self.document.deepest(key_path).warning(text)
    }

    pub(super) fn contradictions(&self) -> Vec<String> {
        // Still air is what a jet blows into, and says nothing of the jet.
        let mut warnings = match self.freestream.filter(|stream| stream.mach > 0.0) {
            // A rotor changes the totals on the way.
            _ if self.has_moving_frame() => Vec::new(),
            Some(stream) => self.inlets_against(stream),
            None => self.inlets_that_draw(),
        };
        warnings.extend(self.doubt_of_a_closed_domain());
        if self.model.is_large_eddy() && !self.march.is_unsteady() {
            warnings.push(
                self.warning_at(&["physics", "model"], "resolves eddies, which a steady run cannot: add [unsteady]"),
            );
        }
        warnings
    }

    /// Where an inlet does not feed the free stream that the coefficients refer to.
    fn inlets_against(&self, stream: Freestream) -> Vec<String> {
        let mut exits: Vec<_> = self.outlets().map(|(name, at)| (format!("the pressure of `{name}`"), at)).collect();
        if exits.is_empty() {
            exits.push(("the free stream's pressure".to_owned(), stream.pressure));
        }
        let (gas, stated) = (&self.gas, stream.mach);
        let stream_total = gas.total_temperature(stream.temperature, stream.speed);

        let mut warnings = Vec::new();
        for (name, total_pressure, total_temperature) in self.inlets() {
            let earlier = warnings.len();
            let mach_at =
                |ratio: f64| gas.mach(total_temperature, gas.isentropic_temperature(total_temperature, 1.0 / ratio));
            let mut warn = |key, text: String| warnings.push(self.warning_at(&["boundary", name, key], &text));
            let mut machs = exits.iter().map(|(exit, pressure)| (exit, mach_at(total_pressure / pressure)));
            let feeds_stream = (mach_at(total_pressure / stream.pressure) / stated - 1.0).abs() <= MACH_TOLERANCE;
            let tolerance = if feeds_stream { DUCT_MACH_TOLERANCE } else { MACH_TOLERANCE };
            if let Some((exit, mach)) = machs.find(|(_, mach)| (mach / stated - 1.0).abs() > tolerance) {
                warn("total_pressure", format!("gives Mach {mach:.3} at {exit}, but `freestream.mach` is {stated}"));
            }
            if (total_temperature / stream_total - 1.0).abs() > TEMPERATURE_TOLERANCE {
                let text = format!("is {total_temperature} K, but the free stream's is {stream_total:.1} K");
                warn("total_temperature", text);
            }
            // Any other inlet then feeds a jet or a second stream.
            if warnings.len() == earlier {
                return Vec::new();
            }
        }
        warnings
    }

    /// Where an outlet holds another pressure than a far field that it touches, by enough to change the Mach number.
    /// With only walls between the two, it is the end of a duct.
    pub(crate) fn outlets_against_far_field(&self, touches_far_field: impl Fn(&str) -> bool) -> Vec<String> {
        let stream = self.freestream.filter(|stream| stream.mach > 0.0 && !self.has_moving_frame());
        let Some(stream) = stream else { return Vec::new() };
        // At a fixed total pressure, ρu² times a fraction changes a low Mach number by that fraction of itself.
        let max = MACH_TOLERANCE * self.gas.density(stream.pressure, stream.temperature) * stream.speed * stream.speed;
        let text = |pressure| format!("is {pressure} Pa, but the far field's is {:.1} Pa", stream.pressure);
        (self.outlets().filter(|(name, pressure)| (pressure - stream.pressure).abs() > max && touches_far_field(name)))
            .map(|(name, pressure)| self.warning_at(&["boundary", name, "pressure"], &text(pressure)))
            .collect()
    }

    fn inlets_that_draw(&self) -> Vec<String> {
        let Some((outlet, lowest)) = self.outlets().min_by(|a, b| a.1.total_cmp(&b.1)) else { return Vec::new() };
        let text = format!("is below the pressure of `{outlet}`, so the gas may flow backwards");
        (self.inlets().filter(|&(_, total_pressure, _)| total_pressure < lowest))
            .map(|(name, ..)| self.warning_at(&["boundary", name, "total_pressure"], &text))
            .collect()
    }

    fn doubt_of_a_closed_domain(&self) -> Option<String> {
        match self.march {
            _ if !self.is_closed() || self.boundaries.len() + self.periodic.len() == 0 => None,
            March::Steady { .. } if !self.is_isolated() && !self.has_isothermal_wall() => Some(self.warning_at(
                &["boundary"],
                "closes the domain, and no wall has a `temperature`: if the gas gains work or heat, it never settles",
            )),
            March::Steady { method: SteadyMethod::Explicit, .. } => Some(self.warning_at(
                &["steady", "method"],
                "does not keep the mass of a closed domain, as the implicit method does",
            )),
            _ => None,
        }
    }
}

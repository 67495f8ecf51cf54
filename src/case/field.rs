//! `[initial]` and `[exact]`: states that vary in space and time.

use super::syntax::quantity::{Origin, Quantity};
use super::{Checked, Freestream, Gas, Model, Node, State, Variables};
use crate::InputError;
use crate::math::Vec3;

/// Any two of these fix the state. When a layer gives only a third, the earlier one here is kept.
const THERMODYNAMIC: [&str; 3] = ["pressure", "temperature", "density"];

/// A state given by numbers and expressions, with boxes that override them.
#[derive(Debug, Clone)]
pub struct StateField {
    /// From the bottom up. Those that cover all space give two thermodynamic quantities between them.
    layers: Vec<Layer>,
    freestream: Option<Freestream>,
    nu_tilde: Option<Quantity>,
    table: Origin,
}

/// The quantities that hold inside a box.
#[derive(Debug, Clone)]
struct Layer {
    min: [f64; 3],
    max: [f64; 3],
    thermodynamic: [Option<Quantity>; 3],
    velocity: Option<[Quantity; 3]>,
}

impl StateField {
    /// The state at a point, or why it is unphysical there. The mesh's dimension sets the
    /// direction of the free stream, whose velocity is the default.
    pub fn at(&self, point: Vec3, time: f64, gas: &Gas, dimension: usize) -> Result<State, InputError> {
        let (mut pair, mut velocity) = ([None; 3], None);
        for layer in self.layers.iter().filter(|layer| layer.holds(point)) {
            pair = layer.over(pair);
            velocity = layer.velocity.as_ref().or(velocity);
        }
        let positive = |it: &Quantity| it.at(point, time, "positive", |value| value > 0.0);
        let [pressure, temperature, density] = pair.map(|quantity| quantity.map(positive).transpose());
        let (density, pressure) = match (pressure?, temperature?, density?) {
            (Some(pressure), _, Some(density)) => (density, pressure),
            (Some(pressure), Some(temperature), _) => (gas.density(pressure, temperature), pressure),
            (_, Some(temperature), Some(density)) => (density, density * gas.gas_constant * temperature),
            _ => unreachable!("`read` checks that two are given"),
        };
        let finite = |it: &Quantity| it.at(point, time, "finite", |_| true);
        let velocity = match velocity {
            Some([u, v, w]) if dimension == 2 => {
                Vec3::new(finite(u)?, finite(v)?, w.at(point, time, "zero on a 2D mesh", |value| value == 0.0)?)
            }
            Some([u, v, w]) => Vec3::new(finite(u)?, finite(v)?, finite(w)?),
            None => self.freestream.map_or(Vec3::ZERO, |stream| stream.velocity(dimension)),
        };
        if !(density.is_normal() && pressure.is_normal() && (density * velocity.dot(velocity)).is_finite()) {
            let message = format!("`{}` gives a state beyond the range of numbers at {point}", self.table.key);
            return Err(self.table.place.error(message).with_help("check the exponents of its values, which are SI"));
        }
        Ok(State { density, velocity, pressure })
    }

    /// Spalart and Allmaras's variable at a point and a time, in m²/s, if the table gives it and the model is sa.
    pub fn nu_tilde(&self, point: Vec3, time: f64) -> Result<Option<f64>, InputError> {
        self.nu_tilde.as_ref().map(|it| it.at(point, time, "finite", |_| true)).transpose()
    }

    /// For a stream whose wind axes have been settled.
    pub(super) fn set_freestream(&mut self, stream: Freestream) {
        self.freestream = Some(stream);
    }

    pub(super) fn read(
        table: &Node,
        model: Model,
        freestream: Option<&Freestream>,
        variables: Variables,
    ) -> Checked<Self> {
        let base = Layer::read(table, variables)?;
        if freestream.is_none() && base.given() < 2 {
            let message = format!("`{}` needs two of density, pressure and temperature", table.key);
            return Err(table.error(message).with_help("add what is missing, or a [freestream] to take it from"));
        }
        let mut layers = Vec::from_iter(freestream.map(|stream| Layer::of_freestream(stream, table)));
        layers.push(base);
        for region in table.select("region.*") {
            if region.get("min").is_none() {
                region.require("max", "[0.5, inf, inf]")?;
            }
            layers.push(Layer::read(region, variables)?);
        }
        let nu_tilde = table.read("nu_tilde", |node| Quantity::read(node, variables, Node::finite))?;
        let nu_tilde = nu_tilde.filter(|_| model.reads("nu_tilde"));
        Ok(Self { layers, freestream: freestream.copied(), nu_tilde, table: Origin::of(table) })
    }
}

impl Layer {
    fn holds(&self, point: Vec3) -> bool {
        let point = point.to_array();
        !(0..3).any(|axis| point[axis] < self.min[axis] || point[axis] > self.max[axis])
    }

    fn given(&self) -> usize {
        self.thermodynamic.iter().flatten().count()
    }

    /// Its own thermodynamic quantities, made up to two from those below it.
    fn over<'a>(&'a self, below: [Option<&'a Quantity>; 3]) -> [Option<&'a Quantity>; 3] {
        let mut pair = self.thermodynamic.each_ref().map(Option::as_ref);
        for (index, quantity) in below.into_iter().enumerate() {
            if pair.iter().flatten().count() < 2 {
                pair[index] = pair[index].or(quantity);
            }
        }
        pair
    }

    fn of_freestream(stream: &Freestream, table: &Node) -> Self {
        let constant = |value| Some(Quantity::constant(value, table));
        let thermodynamic = [constant(stream.pressure), constant(stream.temperature), None];
        Self { min: [f64::NEG_INFINITY; 3], max: [f64::INFINITY; 3], thermodynamic, velocity: None }
    }

    fn read(table: &Node, variables: Variables) -> Checked<Self> {
        table.exclude(&THERMODYNAMIC, "keep two: the gas law gives the third")?;
        let corner = |name, open: f64| -> Checked<_> {
            let bound = |bound: &Node| bound.number_that("a number, inf or -inf", |it| !it.is_nan());
            Ok(table.read(name, |corner| corner.components(open, bound))?.unwrap_or([open; 3]))
        };
        let (min, max) = (corner("min", f64::NEG_INFINITY)?, corner("max", f64::INFINITY)?);
        if (0..3).any(|axis| min[axis] > max[axis] || min[axis] == f64::INFINITY || max[axis] == f64::NEG_INFINITY) {
            let error = table.error(format!("`{}` is empty", table.key));
            return Err(error.with_help("make each component of `min` less than that of `max`"));
        }
        let [pressure, temperature, density] =
            THERMODYNAMIC.map(|name| table.read(name, |node| Quantity::read(node, variables, Node::positive)));
        let velocity = table.read("velocity", |list| {
            list.components(Quantity::constant(0.0, list), |node| Quantity::read(node, variables, Node::finite))
        })?;
        Ok(Self { min, max, thermodynamic: [pressure?, temperature?, density?], velocity })
    }
}

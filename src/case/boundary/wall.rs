//! The heat, motion and wall law of a wall.

use crate::case::{Checked, Node, Profile, RigidMotion};
use crate::choice::choice;

choice! {
    /// How SA and SST find the shear and the heat flux at a wall.
    WallLaw {
        /// By a law of the wall, which holds from the viscous sublayer to the logarithmic layer.
        Auto = "auto",
        /// By the gradient across the first cell, which must then lie in the viscous sublayer.
        None = "none",
    }
}

/// What a viscous flow meets at a wall. The euler model ignores it.
#[derive(Debug, Clone)]
pub struct Wall {
    /// What fixes the heat that crosses it.
    pub heat: WallHeat,
    /// How its surface slides over the mesh. Without this, it moves with its zone.
    pub motion: Option<RigidMotion>,
    /// Only SA and SST read it.
    pub law: WallLaw,
}

/// A wall's thermal condition.
#[derive(Debug, Clone)]
pub enum WallHeat {
    /// In W/m², from the wall into the gas. An adiabatic wall has 0.
    Flux(f64),
    /// In K.
    Temperature(Profile),
}

impl Wall {
    pub(crate) const KEYS: [&str; 5] = ["temperature", "heat_flux", "velocity", "rotation", "wall_law"];

    pub(crate) fn read(table: &Node) -> Checked<Self> {
        table.exclude(&["temperature", "heat_flux"], "keep one: the flow decides the other")?;
        let flux = WallHeat::Flux(table.read("heat_flux", Node::finite)?.unwrap_or(0.0));
        Ok(Self {
            heat: table.read("temperature", Profile::positive)?.map_or(flux, WallHeat::Temperature),
            motion: RigidMotion::read(table)?,
            law: table.read("wall_law", Node::choice)?.unwrap_or(WallLaw::Auto),
        })
    }
}

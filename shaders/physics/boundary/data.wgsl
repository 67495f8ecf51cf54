// What a boundary face is given, and what it reports. The twin says what each member means.

struct PortWave {
    pressure: real,
    total_enthalpy: real,
    direction: vec3<real>,
}

struct BoundaryData {
    state: Primitive,
    temperature: real,
    heat_flux: real,
    scalars: Scalars,
    angular_velocity: vec3<real>,
    speed: real,
    wall_law: real,
    outflow: real,
    hoop_damping: real,
    wave: PortWave,
}

struct Surface {
    state: Primitive,
    flux: Conserved,
    viscous: Conserved,
}

// The state to report on a boundary face, and its convective flux.
struct FaceFlux {
    state: Primitive,
    flux: Conserved,
}

// A boundary face's whole flux, and what it adds to the residuals of its cell's scalars.
struct BoundaryFlux {
    surface: Surface,
    scalar_flux: Scalars,
}

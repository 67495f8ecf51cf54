// The layout of a cell's unknowns and equations: five for the flow, and then the transported scalars.
// Given: SCALARS and UNKNOWNS.

const FLOW_UNKNOWNS = 5u;
// Mass, momentum and energy, and then the scalars.
const EQUATIONS = 3u + SCALARS;

// The three components of momentum share one.
fn equation_of(unknown: u32) -> u32 {
    return select(min(unknown, 1u), max(unknown, 2u) - 2u, unknown > 3u);
}

alias Scalars = array<real, SCALARS>;
alias Unknowns = array<real, UNKNOWNS>;

fn flow_part(all: Unknowns) -> Primitive {
    return Primitive(all[0], vec3(all[1], all[2], all[3]), all[4]);
}

fn flux_part(all: Unknowns) -> Conserved {
    return Conserved(all[0], vec3(all[1], all[2], all[3]), all[4]);
}

fn scalar_part(all: Unknowns) -> Scalars {
    var scalars: Scalars;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        scalars[i] = all[FLOW_UNKNOWNS + i];
    }
    return scalars;
}

fn unknowns_of(state: Primitive, scalars: Scalars) -> Unknowns {
    var all: Unknowns;
    all[0] = state.density;
    all[1] = state.velocity.x;
    all[2] = state.velocity.y;
    all[3] = state.velocity.z;
    all[4] = state.pressure;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        all[FLOW_UNKNOWNS + i] = scalars[i];
    }
    return all;
}

fn equations_of(flow: Conserved, scalars: Scalars) -> Unknowns {
    return unknowns_of(Primitive(flow.mass, flow.momentum, flow.energy), scalars);
}

fn scaled(scalars: Scalars, factor: real) -> Scalars {
    var result: Scalars;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result[i] = scalars[i] * factor;
    }
    return result;
}

// The same value for every scalar.
fn filled(value: real) -> Scalars {
    var result: Scalars;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result[i] = value;
    }
    return result;
}

// The rows that kernels pass to each other and to the host. The twin says what each member means.

struct Arms {
    left: vec3<narrow>,
    right: vec3<narrow>,
}

struct PortFace {
    pressure: real,
    swirl: vec3<real>,
    inner: real,
    middle: real,
    outer: real,
}

struct FaceSample {
    state: Primitive,
    scalars: Scalars,
    reference_mach: real,
}

struct StripPiece {
    basis: mat3x3<real>,
    normal: vec3<real>,
    speed: real,
    frame_speed: real,
    of_face: real,
    of_strip: real,
    area_ratio: real,
    half_phase: array<real, 2>,
    core_squared: real,
}

struct MortarGap {
    normal: vec3<real>,
    swept: real,
    face_area: real,
}

struct Load {
    force: vec3<real>,
    moment: vec3<real>,
    friction: vec3<real>,
    friction_moment: vec3<real>,
}

struct Measure {
    squares: array<real, EQUATIONS>,
    relative_squares: array<real, EQUATIONS>,
    kinetic_energy: real,
    rate: real,
}

struct Clock {
    time: real,
    next_time: real,
    step: real,
}

struct Record {
    time: real,
    step: real,
    measure: Measure,
    load: Load,
}

//! Which of SU2's keys may be left out. Any other that is not translated is refused.

use super::config::{Config, Entry};
use crate::case::Checked;

const SOLVERS: &[&str] = &["EULER", "NAVIER_STOKES", "RANS"];
pub const DUAL_TIME: &str = "DUAL_TIME_STEPPING-2ND_ORDER";

/// Keys that choose physics, with the values that we have besides `NO` and `NONE`.
pub type Choices = [(&'static str, &'static [&'static str])];

#[rustfmt::skip]
pub const CHOICES: &Choices = &[
    ("SOLVER", SOLVERS), ("PHYSICAL_PROBLEM", SOLVERS), ("REGIME_TYPE", &["COMPRESSIBLE"]), ("MATH_PROBLEM", &["DIRECT"]),
    ("FLUID_MODEL", &["STANDARD_AIR", "IDEAL_GAS"]), ("SYSTEM_MEASUREMENTS", &["SI"]), ("MESH_FORMAT", &["SU2", "CGNS"]),
    ("TIME_MARCHING", &["TIME_STEPPING", DUAL_TIME]), ("SURFACE_MOVEMENT", &["MOVING_WALL"]),
    ("KIND_VERIFICATION_SOLUTION", &["NO_VERIFICATION_SOLUTION"]),
    ("FREESTREAM_OPTION", &["TEMPERATURE_FS", "DENSITY_FS"]), ("INIT_OPTION", &["REYNOLDS", "TD_CONDITIONS"]),
];
#[rustfmt::skip]
pub const VISCOUS_CHOICES: &Choices = &[
    ("VISCOSITY_MODEL", &["SUTHERLAND", "CONSTANT_VISCOSITY"]), ("CONDUCTIVITY_MODEL", &["CONSTANT_PRANDTL"]),
    ("KIND_TURB_MODEL", &["SA", "SA_NEG", "SST"]), ("KIND_TRANS_MODEL", &["LM"]), ("HYBRID_RANSLES", &["SA_DDES"]),
];
pub const SA_CHOICES: &Choices =
    &[("SA_OPTIONS", &["NEGATIVE", "WITHFT2", "QCR2000", "ROTATION"]), ("KIND_TRANS_MODEL", &[])];
pub const SST_CHOICES: &Choices =
    &[("SST_OPTIONS", &["V1994M", "V2003M", "VORTICITY", "SUSTAINING"]), ("HYBRID_RANSLES", &[])];
pub const LAMINAR_CHOICES: &Choices = &[("KIND_TRANS_MODEL", &[]), ("HYBRID_RANSLES", &[])];
pub const TRANSITION_CHOICES: &Choices = &[("LM_OPTIONS", &["MENTER_LANGTRY", "DEFAULT"])];

/// Keys that turn on physics that we lack, unless they are `NO` or `NONE`.
const SWITCHES: &str = "CENTRIFUGAL_FORCE WIND_GUST HEAT_SOURCE
    FIXED_CM_MODE KIND_SCALAR_MODEL RADIATION_MODEL KIND_STREAMWISE_PERIODIC SPECIFIED_INLET_PROFILE
    INTEGRATED_HEATFLUX WEAKLY_COUPLED_HEAT_EQUATION ROTATING_FRAME VORTICITY_CONFINEMENT UNSTEADY_SIMULATION DEFORM_MESH
    USING_UQ TURB_FIXED_VALUES PYTHON_CUSTOM_SOURCE STOCHASTIC_BACKSCATTER SUBSONIC_ENGINE ENFORCE_LES";

/// A `*` stands for any letters.
const HARMLESS: [&str; 5] = [
    // Numerics, and when to stop.
    "CFL_* CONV_* LINEAR_SOLVER* MG* MUSCL* RAMP_* KIND_MUSCL_RAMP SLOPE_LIMITER_* LIMITER_* VENKAT_* NUM_METHOD_*
    TIME_DISCRE_* SPATIAL_ORDER_* *JST_SENSOR_COEFF *LAX_SENSOR_COEFF AD_COEFF_* RK_ALPHA_COEFF ENTROPY_FIX_COEFF ROE_*
    *_ROE_TURKEL_PREC LOW_MACH_* MSW_ALPHA CENTRAL_* USE_ACCURATE_* USE_VECTORIZATION NEWTON_KRYLOV* QUASI_NEWTON_*
    RELAXATION_FACTOR_* MAX_UPDATE_* MAX_DELTA_TIME LOWER_LIMIT_* *ITER EXT_ITER_OFFSET RESIDUAL_* CAUCHY_* WINDOW_*
    REF_DIMENSIONALIZATION REF_SHARP_EDGES REF_ELEM_LENGTH SHARP_EDGES_COEFF WALLMODEL_* REORIENT_ELEMENTS
    EDGE_COLORING_* PARMETIS_* PASTIX_* ENABLE_CUDA COMM_LEVEL KIND_MATRIX_COLORING MULTIZONE_SOLVER KIND_INTERPOLATION
    NUM_NEAREST_NEIGHBORS CONSERVATIVE_INTERPOLATION *RADIAL_BASIS_FUNCTION* BGS_RELAXATION STAT_RELAX_PARAMETER AITKEN_*",
    // Files and output.
    "*_FILENAME *OUTPUT* WRT_* *_WRT_* READ_BINARY_RESTART RESTART_* TABULAR_FORMAT CONSOLE VISUALIZE_* MESH_OUT_*
    COMPUTE_AVERAGE MARKER_PLOTTING MARKER_ANALYZE* MARKER_INTERNAL MARKER_CREATE_COPY BUFFET_* SEMI_SPAN
    SAVE_LIBROM LIBROM_* ROM_* BASIS_GENERATION MAX_BASIS_DIM EQUIV_AREA EA_* DRAG_IN_SONICBOOM TURBO_PERF_KIND",
    // Adjoints and design, which SU2_CFD does not act on in a direct run.
    "*ADJ* DV_* FFD_* OPT_* GEO_* DEFINITION_DV OBJECTIVE_* CUSTOM_OBJFUNC MARKER_DESIGNING MARKER_SOBOLEVBC
    MARKER_DEFORM_* DEFORM_* HOLD_GRID_FIXED* RBF_* FROZEN_* SENS_* SMOOTH* GRAD_* GRADIENT_METHOD INCONSISTENT_DISC
    INV_DESIGN_* MULTIPOINT_* FIN_DIFF_STEP NUMBER_PART ITER_AVERAGE_OBJ CONVEXITY_* DIRECT_DIFF AUTO_DIFF PREACC
    SEPARATE_DIMENSIONS DIRICHLET_SURFACE_BOUNDARY SOBOLEV_MODE FIX_AZIMUTHAL_LINE",
    // Values that only another solver reads, or that a switch, a choice or a marker would have to turn on.
    "INC_* *_FEM* KIND_SGS_MODEL TURBULENT_CONDUCTIVITY_MODEL THERMAL_* KT_* *_POLYCOEFFS SPECIFIC_HEAT_* MOLECULAR_WEIGHT
    THERMODYNAMIC_PRESSURE CRITICAL_* ACENTRIC_FACTOR BULK_MODULUS BETA_FACTOR FREESTREAM_VELOCITY FREESTREAM_VISCOSITY
    FREESTREAM_INTERMITTENCY FREESTREAM_TEMPERATURE_VE REF_VELOCITY REF_VISCOSITY GAS_MODEL GAS_COMPOSITION
    TRANSPORT_COEFF_MODEL MIXING_VISCOSITY_MODEL SPECIES_* DIFFUSIVITY_* SCHMIDT_* FLAME_* BODY_FORCE_VECTOR
    STREAMWISE_PERIODIC_* CONFINEMENT_PARAM HEAT_SOURCE_* GUST_* TARGET_C* DCL_DALPHA DCM_DIH *_DCL_* EVAL_DOF_DCX UPDATE_*
    ACTDISK_* BEM_* ENGINE_* DAMP_ENGINE_* SUBSONIC_ENGINE_* HIGHLITE_AREA FAN_POLY_EFF *BCTHRUST BC_EVAL_FREQ LM_OPTIONS
    HROUGHNESS KIND_ROUGHSST_MODEL DES_CONST SBS_* LES_FILTER_WIDTH UQ_* TURB_FIXED_VALUES_DOMAIN *PITCHING_* *PLUNGING_*
    MOVE_MOTION_ORIGIN FLUTTER_SPEED_INDEX *_NATURAL_FREQUENCY AIRFOIL_MASS_RATIO CG_LOCATION RADIUS_GYRATION_SQUARED
    TIME_INSTANCES HB_* OMEGA_HB INLET_MATCHING_TOLERANCE INLET_INTERPOLATION_* PRINT_INLET_* MESH_BOX_* GILES_*
    SPATIAL_FOURIER MIXEDOUT_COEFF AVERAGE_* PERFORMANCE_AVERAGE_* MIXINGPLANE_* TURBULENT_MIXINGPLANE *SPANWISE_*",
    // Keys that are translated where they have an effect.
    "GAMMA_VALUE GAS_CONSTANT REYNOLDS_* PRANDTL_* MU_CONSTANT MU_REF MU_T_REF SUTHERLAND_CONSTANT VISCOSITY_MODEL
    CONDUCTIVITY_MODEL KIND_TURB_MODEL KIND_TRANS_MODEL HYBRID_RANSLES SA_OPTIONS SST_OPTIONS WALL_ROUGHNESS
    FREESTREAM_PRESSURE FREESTREAM_TEMPERATURE FREESTREAM_DENSITY FREESTREAM_NU_FACTOR FREESTREAM_TURB* SIDESLIP_ANGLE
    INLET_TYPE INLET_USE_NORMAL MARKER_INLET_TURBULENT MARKER_WALL_FUNCTIONS MARKER_MOVING MARKER_SHROUD MACH_MOTION
    *MOTION_ORIGIN *ROTATION_RATE *TRANSLATION_RATE TIME_STEP MAX_TIME UNST_CFL_NUMBER DISCARD_INFILES FIXED_CL_MODE
    TURBOMACHINERY_KIND MULTIZONE MULTIZONE_MESH CONFIG_LIST MARKER_TURBOMACHINERY REF_AREA REF_LENGTH REF_ORIGIN_MOMENT_*",
];

fn fits(pattern: &str, key: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => key.contains(pattern.trim_matches('*')),
        (Some(end), None) => key.ends_with(end),
        (None, Some(start)) => key.starts_with(start),
        (None, None) => key == pattern,
    }
}

pub fn refuse_other_choices(config: &Config, choices: &Choices) -> Checked<()> {
    for (entry, ours) in choices.iter().filter_map(|(key, ours)| Some((config.entry(key)?, ours))) {
        let mut words = entry.words.iter().map(|it| it.to_uppercase());
        if let Some(word) = words.find(|it| it != "NO" && it != "NONE" && !ours.contains(&it.as_str())) {
            return Err(entry.lacking(&format!("= {word} asks for physics")));
        }
    }
    Ok(())
}

pub fn refuse_switches(config: &Config) -> Checked<()> {
    SWITCHES.split_whitespace().try_for_each(|key| refuse_other_choices(config, &[(key, &[])]))
}

/// The keys that were not translated, once each is known to do no harm.
pub fn left_out(config: &Config) -> Checked<Vec<String>> {
    let check = |entry: &Entry| {
        let mut patterns = HARMLESS.iter().flat_map(|group| group.split_whitespace());
        let is_marker = entry.key.starts_with("MARKER_");
        // No pattern for other keys is to pass a kind of boundary.
        let passes = |it: &str| it.starts_with("MARKER_") == is_marker && fits(it, &entry.key);
        match (patterns.any(passes), is_marker) {
            (false, true) if !entry.words.is_empty() => Err(entry.lacking("is a kind of boundary")),
            (false, false) => Err(entry
                .error("is not known to leave the flow as it is, and cannot be translated")
                .with_help("check its spelling, or remove it if the case can do without")),
            _ => Ok(entry.key.replace(char::is_control, " ")),
        }
    };
    config.unused().map(check).collect()
}

//! `faceflux init`.

use approx::assert_relative_eq;
use faceflux::case::{Case, Condition, Model, Viscosity, WallHeat, WallMotion};
use faceflux::math::Vec3;
use faceflux::mesh::{Mesh, Motion};

use crate::meshes::squares;
use crate::program::*;

pub const CONFIG: &str = "% A channel.
SOLVER= RANS
KIND_TURB_MODEL= SST
FLUID_MODEL= IDEAL_GAS
GAMMA_VALUE= 1.3 % steam
GAS_CONSTANT= 461.5
VISCOSITY_MODEL= CONSTANT_VISCOSITY
MU_CONSTANT= 2E-5
MACH_NUMBER= 0.5
AOA= -2.0
FREESTREAM_TEMPERATURE= 500
REYNOLDS_NUMBER= 1E6
REYNOLDS_LENGTH= 2
MARKER_INLET= ( in, 520, 1.2E5, 1.0, 0.0, 0.0 )
MARKER_OUTLET= ( out, 1E5 )
MARKER_ISOTHERMAL= ( hot, 600, \\
                     lid, 500 )
MARKER_EULER= ( roof )
MARKER_FAR= ( NONE )
SURFACE_MOVEMENT= MOVING_WALL
MARKER_MOVING= ( lid )
SURFACE_TRANSLATION_RATE= 10 0 0
MARKER_PERIODIC= ( a, b, 0, 1, 0, 30, 0, 0, 0, 0, 0 )
MARKER_MONITORING= ( hot )
REF_AREA= 3
MESH_FILENAME= my mesh.su2
CFL_NUMBER= 25
";

fn translate(config: &str) -> Outcome {
    faceflux_with(&[("a.cfg", config)], &["init", "a.cfg"])
}

#[test]
fn an_su2_case_is_translated_and_what_is_left_out_is_listed() {
    let run = translate(CONFIG).expect(0, &["left out: CFL_NUMBER\n", "SST-Vm", "my mesh.su2"]);
    assert!(run.out.contains("#   CFL_NUMBER"));
    let case = Case::parse(&run.out, &[]).unwrap();
    let stream = case.freestream.unwrap();
    assert_eq!((case.model, case.gas.gamma, case.gas.viscosity), (Model::Sst, 1.3, Viscosity::Constant(2e-5)));
    assert_eq!((stream.mach, stream.alpha, stream.turbulence.intensity), (0.5, -2.0, 0.05));
    assert_relative_eq!(stream.density * 0.5 * (1.3f64 * 461.5 * 500.0).sqrt() * 2.0 / 2e-5, 1e6, max_relative = 1e-12);
    let of = |name: &str| case.boundaries.iter().find(|it| it.name == name).unwrap().condition.clone();
    let Condition::Wall(lid) = of("lid") else { panic!() };
    assert_eq!((lid.heat, lid.motion), (WallHeat::Temperature(500.0), WallMotion::Velocity(Vec3::new(10.0, 0.0, 0.0))));
    assert!(matches!(of("roof"), Condition::Slip));
    assert!(run.out.contains("total_temperature = 520.0\ntotal_pressure = 120000.0\ndirection = [1.0, 0.0, 0.0]"));
    let turn = Motion::Rotation { axis: Vec3::new(1.0, 0.0, 0.0), origin: Vec3::new(0.0, 1.0, 0.0), angle: 30.0 };
    assert_eq!(
        (case.periodic[0].motion, case.reference.area, case.reference.boundaries),
        (Some(turn), 3.0, Some(vec!["hot".into()]))
    );

    let saved_on_windows = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n").replace("= ", "\t=\t"));
    let body = |run: &Outcome| run.out.split_once("[physics]").unwrap().1.to_owned();
    assert_eq!(body(&translate(&saved_on_windows)), body(&run));
}

#[test]
fn a_turning_frame_and_dual_time_are_translated() {
    let more = "GRID_MOVEMENT= ROTATING_FRAME\nROTATION_RATE= -90 0 0\nMOTION_ORIGIN= 0 1 0\nMARKER_SHROUD= ( hot )
        TIME_DOMAIN= YES\nTIME_MARCHING= DUAL_TIME_STEPPING-2ND_ORDER\nTIME_STEP= 0.01\nTIME_ITER= 50";
    let case = Case::parse(&translate(&format!("{CONFIG}{more}")).expect(0, &[]).out, &[]).unwrap();
    assert_eq!(case.frame.unwrap().at(Vec3::new(0.0, 2.0, 0.0)), Vec3::new(0.0, 0.0, -90.0));
    let Condition::Wall(shroud) = case.boundaries.iter().find(|it| it.name == "hot").unwrap().condition else {
        panic!()
    };
    assert_eq!(shroud.motion, WallMotion::Velocity(Vec3::ZERO));
    assert!(case.resolved().contains("method = \"bdf2\"\ndt = 0.01\nend_time = 0.5"), "{}", case.resolved());
}

#[test]
fn physics_that_we_lack_is_refused_with_its_line() {
    for (old, new, words) in [
        ("= RANS", "= INC_RANS", "a.cfg:2: `SOLVER` = INC_RANS"),
        ("IDEAL_GAS", "PR_GAS", "PR_GAS"),
        ("CFL_NUMBER= 25", "AXISYMMETRIC= YES", "AXISYMMETRIC"),
        ("CFL_NUMBER= 25", "MARKER_ENGINE_INFLOW= ( fan, 0.5 )", "a.cfg:27: `MARKER_ENGINE_INFLOW`"),
        ("CFL_NUMBER= 25", "INLET_TYPE= MASS_FLOW", "MASS_FLOW"),
        ("CFL_NUMBER= 25", "AOA= 3", "also on line 10"),
        ("= 0.5", "= 0,5", "several numbers"),
        ("out, 1E5", "out", "2 values"),
    ] {
        assert_eq!(translate(&CONFIG.replace(old, new)).expect(2, &[words]).out, "");
    }
}

#[test]
fn a_guessed_case_says_so_and_runs() {
    let (mut data, folder) = (squares([4, 4]), tempfile::tempdir().unwrap());
    let names = ["Inflow \"1\"", "pressureOutlet", "periodic_a", "periodic_b"];
    data.groups.iter_mut().zip(names).for_each(|(group, name)| group.name = name.into());
    Mesh::new(data).unwrap().write(&folder.path().join("a.su2")).unwrap();
    let draft = faceflux_in(folder, &["init", "a.su2"]).expect(0, &["guessed"]);
    assert!(draft.out.contains("type = \"outlet\"  # guessed from its name") && draft.out.contains("[[periodic]]"));
    let run = faceflux_with(&[("case.toml", &draft.out)], &words("run case.toml --backend cpu")).expect(0, &[]);
    assert_relative_eq!(number(&run.summary()["boundaries"]["pressureOutlet"]["mach"]), 0.3, max_relative = 1e-4);
}

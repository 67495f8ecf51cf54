//! Tests of the translation of SU2 cases.

use approx::assert_relative_eq;

use super::*;
use crate::case::rotation::RigidMotion;
use crate::mesh::Motion;

fn translated(more: &str) -> Case {
    let config = tempfile::Builder::new().suffix(".cfg").tempfile().unwrap();
    std::fs::write(&config, [include_str!("../../../tests/fixtures/channel.cfg"), more].concat()).unwrap();
    parse(&Draft::new(config.path()).unwrap().text, &[]).unwrap()
}

#[test]
fn every_value_is_translated() {
    let case = translated("");
    let stream = case.freestream.unwrap();
    assert_eq!((case.model, case.gas.gamma, case.gas.viscosity), (Model::Sst, 1.3, Viscosity::Constant(2e-5)));
    assert_eq!((stream.mach, stream.alpha, stream.turbulence.intensity), (0.5, -2.0, 0.05));
    assert_relative_eq!(stream.density * 0.5 * (1.3f64 * 461.5 * 500.0).sqrt() * 2.0 / 2e-5, 1e6, max_relative = 1e-12);
    let of = |name: &str| case.boundaries.iter().find(|it| it.name == name).unwrap().condition.clone();
    let Condition::Wall(lid) = of("lid") else { panic!() };
    assert!(matches!(lid.heat, WallHeat::Temperature(it) if it.constant() == Some(500.0)));
    assert_eq!(lid.motion, Some(RigidMotion::Velocity(Vec3::new(10.0, 0.0, 0.0))));
    assert!(matches!(of("roof"), Condition::Slip));
    let rotation = Motion::Rotation { axis: Vec3::new(1.0, 0.0, 0.0), origin: Vec3::new(0.0, 1.0, 0.0), angle: 30.0 };
    assert_eq!(
        (case.periodic[0].motion, case.reference.area, case.reference.boundaries),
        (Some(rotation), 3.0, Some(vec!["hot".into()]))
    );
}

#[test]
fn a_rotating_frame_and_dual_time_are_translated() {
    let more = "GRID_MOVEMENT= ROTATING_FRAME\nROTATION_RATE= -90 0 0\nMOTION_ORIGIN= 0 1 0\nMARKER_SHROUD= ( hot )
        TIME_DOMAIN= YES\nTIME_MARCHING= DUAL_TIME_STEPPING-2ND_ORDER\nTIME_STEP= 0.01\nTIME_ITER= 50";
    let case = translated(more);
    assert_eq!(RigidMotion::Rotation(case.frame.unwrap()).at(Vec3::new(0.0, 2.0, 0.0)), Vec3::new(0.0, 0.0, -90.0));
    let Condition::Wall(shroud) = case.boundaries.iter().find(|it| it.name == "hot").unwrap().condition.clone() else {
        panic!()
    };
    assert_eq!(shroud.motion, Some(RigidMotion::Velocity(Vec3::ZERO)));
    assert!(case.resolved().contains("method = \"bdf2\"\ndt = 0.01\nend_time = 0.5"), "{}", case.resolved());
}

#[test]
fn variants_forces_and_axisymmetry_are_translated() {
    assert_eq!(translated("").choices.variant, SstVariant::Of2003m);
    let case =
        translated("SST_OPTIONS= V1994m, VORTICITY, SUSTAINING\nBODY_FORCE= YES\nBODY_FORCE_VECTOR= (2, 0, 0)\n");
    assert_eq!((case.choices.variant, case.choices.sustain), (SstVariant::Vm, true));
    assert_eq!(translated("KIND_TRANS_MODEL= LM\n").model, Model::SstTransition);
    assert_eq!((case.gravity, case.body_force), (Vec3::new(2.0, 0.0, 0.0), Vec3::ZERO));

    let config = tempfile::Builder::new().suffix(".cfg").tempfile().unwrap();
    let text = "SOLVER= RANS\nKIND_TURB_MODEL= SA\nSA_OPTIONS= QCR2000, ROTATION\nAXISYMMETRIC= YES\nMU_REF= 2e-5
        MACH_NUMBER= 0.2\nREYNOLDS_NUMBER= 1e6\nMARKER_FAR= far\nHYBRID_RANSLES= SA_DDES
        TIME_DOMAIN= YES\nTIME_MARCHING= DUAL_TIME_STEPPING-2ND_ORDER\nTIME_STEP= 0.01\nTIME_ITER= 50\n";
    std::fs::write(&config, text).unwrap();
    let case = parse(&Draft::new(config.path()).unwrap().text, &[]).unwrap();
    assert!(case.is_axisymmetric && case.choices.qcr && case.choices.rotation_correction && !case.choices.ft2);
    assert!(case.choices.is_detached_eddy);
    assert_relative_eq!(case.gas.viscosity.at(273.15), 2e-5, max_relative = 1e-15);
}

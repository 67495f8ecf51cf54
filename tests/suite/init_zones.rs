//! `faceflux init` on meshes of several zones, and on SU2's multizone and turbomachinery cases.

use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, MeshData};

use crate::formats::zones::in_a_row;
use crate::meshes::*;
use crate::program::*;

fn named(mut data: MeshData, names: &str) -> MeshData {
    data.groups.iter_mut().zip(names.split(' ')).for_each(|(group, name)| group.name = name.into());
    data
}

#[track_caller]
fn assert_has(draft: &Outcome, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(draft.out.contains(part), "no `{part}` in\n{}{}", draft.out, draft.err));
}

fn guess(zones: Vec<MeshData>) -> Outcome {
    faceflux_with(&[("a.su2", &in_a_row(zones))], &["init", "a.su2"]).expect(0, &[])
}

#[test]
fn boundaries_that_lie_on_each_other_are_an_interface() {
    let zones = [([2, 2], "inlet interface wall wall"), ([2, 3], "interface outlet wall wall")];
    let draft = guess(zones.map(|(cells, names)| named(squares(cells), names)).into());
    assert_has(
        &draft,
        &["# [zone.2]\n# rotation", "pair = [\"1/interface\", \"2/interface\"]", "type = \"frozen_rotor\""],
    );
    assert!(!draft.out.contains("[boundary.\"1/interface\"]"), "{}", draft.out);

    let apart = mapped(named(squares([2, 3]), zones[1].1), |at| at + Vec3::new(0.5, 0.0, 0.0));
    let draft = guess(vec![named(squares([2, 2]), zones[0].1), apart]);
    assert!(!draft.out.contains("[[interface]]") && draft.out.contains("seems to be an interface"), "{}", draft.out);
}

#[test]
fn passages_meet_wherever_they_are_along_the_pitch() {
    let row = |cells, shift| {
        mapped(named(squares(cells), "inlet outlet periodic_a periodic_b"), |at| at + Vec3::new(0.0, shift, 0.0))
    };
    let parts = ["pair = [\"1/outlet\", \"2/inlet\"]", "type = \"mixing_plane\"", "[boundary.\"2/outlet\"]"];
    let cascade = guess(vec![row([2, 2], 0.0), row([2, 3], 5.0)]);
    assert_has(&cascade, &[&parts[..], &["# velocity = [0.0, 100.0, 0.0]"]].concat());

    let passage = |cells, degrees: f64| {
        let data = named(unit_box(BoxShape::Hex, [2, cells, 2]), "inlet outlet hub casing periodic_a periodic_b");
        mapped(data, |at| {
            let (sin, cos) = (degrees + 10.0 * at.z).to_radians().sin_cos();
            Vec3::new(at.x, (1.0 + at.y) * cos, (1.0 + at.y) * sin)
        })
    };
    let stage = guess(vec![passage(2, 0.0), passage(3, 70.0)]);
    assert_has(&stage, &[&parts[..], &["# rotation = { axis = [1.0, 0.0, 0.0]"]].concat());
}

const STAGE: &str = "SOLVER= RANS\nKIND_TURB_MODEL= SA\nMULTIZONE= YES\nCONFIG_LIST= (stator.cfg, rotor.cfg)
MESH_FILENAME= a.su2\nMACH_NUMBER= 0.05\nINIT_OPTION= TD_CONDITIONS\nMARKER_HEATFLUX= (hub, 0, shroud, 0)
MARKER_SHROUD= (shroud)\nMARKER_TURBOMACHINERY= (inflow, outmix, inmix, outflow)\nTURBOMACHINERY_KIND= AXIAL AXIAL
MARKER_MIXINGPLANE_INTERFACE= (outmix, inmix)\nMARKER_ZONE_INTERFACE= (outmix, inmix)\nSPATIAL_FOURIER= YES
MARKER_GILES= (inflow, TOTAL_CONDITIONS_PT, 1.5e5, 300, 0.8, 0.6, 0, 1, 1, outmix, MIXING_OUT, 0, 0, 0, 0, 0, 1, 1, \\
  inmix, MIXING_IN, 0, 0, 0, 0, 0, 1, 1, outflow, STATIC_PRESSURE, 1e5, 0, 0, 0, 0, 1, 1)
MARKER_MONITORING= (hub)\nMACH_MOTION= 0.3\nREF_AREA= 2\nTURBO_PERF_KIND= (TURBINE, TURBINE)\n";
const TRANSLATING: &str = "GRID_MOVEMENT= STEADY_TRANSLATION\nTRANSLATION_RATE= 0 -150 0\n";
const ROTATING: &str = "GRID_MOVEMENT= ROTATING_FRAME\nMOTION_ORIGIN= 0 0 0\nROTATION_RATE= 0 0 -300\n";

/// The rotor has these options of its own.
fn translate(shape: BoxShape, main: &str, rotor: &str) -> Outcome {
    let rows = ["inflow outmix hub shroud", "inmix outflow hub shroud"].map(|it| named(unit_box(shape, [2; 3]), it));
    let [first, second] = rows.clone().map(|row| in_a_row(vec![row]));
    let meshes = [("a.su2", &in_a_row(rows.into())[..]), ("first.su2", &first), ("second.su2", &second)];
    let stator = if main.contains("MULTIZONE_MESH") { "MESH_FILENAME= first.su2" } else { "GRID_MOVEMENT= NONE" };
    faceflux_with(
        &[meshes, [("a.cfg", main), ("stator.cfg", stator), ("rotor.cfg", rotor)]].concat(),
        &["init", "a.cfg"],
    )
}

#[test]
fn an_su2_stage_has_its_mixing_plane_and_its_machine() {
    let draft = translate(BoxShape::Quad, STAGE, TRANSLATING).expect(0, &["TURBO_PERF_KIND"]);
    assert_has(
        &draft,
        &[
            "[zone.2]\nvelocity = [0.0, -150.0, 0.0]\n",
            "direction = [0.8, 0.6, 0.0]\nnon_reflecting = true\nnu_tilde_ratio = 3.0\n",
            "[boundary.outflow]\ntype = \"outlet\"\npressure = 100000.0\nnon_reflecting = true\n",
            "[boundary.\"2/shroud\"]\ntype = \"wall\"\nheat_flux = 0.0\nvelocity = [0, 0, 0]\n",
            "[[interface]]\npair = [\"outmix\", \"inmix\"]\ntype = \"mixing_plane\"\n\n[machine]",
            "inlet = \"inflow\"\noutlet = \"outflow\"\n",
            "boundaries = [\"1/hub\", \"2/hub\"]",
        ],
    );
    assert!(["[zone.1]", "[freestream]", "[boundary.inmix]", "[frame]"].iter().all(|it| !draft.out.contains(it)));
}

#[test]
fn giles_boundaries_are_in_the_machines_own_components() {
    for (old, new, part) in [
        ("", "", "direction = { radial = 0.0, tangential = 0.6, axial = 0.8 }"),
        ("", "", "[zone.2]\nrotation = { axis = [0, 0, 1], origin = [0.0, 0.0, 0.0], rate = -300.0 }"),
        ("= AXIAL", "= CENTRIFUGAL", "{ radial = 0.8, tangential = 0.6, axial = 0.0 }"),
        ("= AXIAL", "= CENTRIPETAL", "{ radial = -0.8, tangential = -0.6, axial = 0.0 }"),
        ("STATIC_PRESSURE", "RADIAL_EQUILIBRIUM", "pressure = 100000.0\nradial_equilibrium = true"),
        ("STATIC_PRESSURE, 1e5", "MASS_FLOW_OUTLET, 2", "mass_flow = 2.0"),
        ("FOURIER= YES", "FOURIER= NO", "pressure = 100000.0\n\n"),
    ] {
        assert_has(&translate(BoxShape::Hex, &STAGE.replace(old, new), ROTATING), &[part]);
    }
}

const SLIDING: &str = "SOLVER= EULER\nMULTIZONE= YES\nCONFIG_LIST= (stator.cfg, rotor.cfg)\nMESH_FILENAME= a.su2
MACH_NUMBER= 0.3\nMARKER_FAR= (inflow, outflow, hub, shroud)\nMARKER_ZONE_INTERFACE= (outmix, inmix)
MARKER_FLUID_INTERFACE= (outmix, inmix)\nKIND_INTERPOLATION= WEIGHTED_AVERAGE
TIME_DOMAIN= YES\nTIME_MARCHING= DUAL_TIME_STEPPING-2ND_ORDER\nTIME_STEP= 1e-3\nTIME_ITER= 10\n";

#[test]
fn a_fluid_interface_has_the_type_that_its_zones_motions_give() {
    let rigid = ROTATING.replace("ROTATING_FRAME", "RIGID_MOTION");
    for (rotor, kind) in [("", "fixed"), (ROTATING, "frozen_rotor"), (&rigid, "sliding")] {
        assert_has(&translate(BoxShape::Quad, SLIDING, rotor), &[&format!("type = \"{kind}\""), "[freestream]"]);
    }
    let apart = translate(BoxShape::Quad, &format!("{SLIDING}MULTIZONE_MESH= NO"), &(rigid + "MESH_FILENAME= second"));
    assert_has(&apart, &["first.su2\", \"", "[zone.second]", "[boundary.\"first/hub\"]"]);
}

#[test]
fn what_zones_cannot_have_is_refused_by_name() {
    for (main, old, new, rotor, words) in [
        (STAGE, "", "", "KIND_TURB_MODEL= SST", "differ in their physics"),
        (STAGE, "", "", "\nSOLVER= HEAT_EQUATION", "rotor.cfg:2: `SOLVER`"),
        (STAGE, "", "", "GRID_MOVEMENT= RIGID_MOTION", "needs an unsteady run"),
        (STAGE, "", "", "GRID_MOVEMENT= ROTATING_FRAME\nROTATION_RATE= 1", "needs 3 numbers"),
        (STAGE, ", rotor.cfg", "", "", "`CONFIG_LIST` and the mesh differ"),
        (STAGE, "rotor.cfg", "lost.cfg", "", "lost.cfg"),
        (STAGE, "a.su2", "lost.su2", "", "needs the mesh"),
        (STAGE, "MULTIZONE= YES", "", "", "the mesh has 2 zones"),
        (STAGE, "= AXIAL AXIAL", "= NONE", "", "`TURBOMACHINERY_KIND`"),
        (STAGE, "TOTAL_CONDITIONS_PT", "DENSITY_VELOCITY", "", "DENSITY_VELOCITY"),
        (STAGE, "(outmix, inmix)", "NONE", "", "`outmix`, which is in no pair"),
        (SLIDING, "", "", "GRID_MOVEMENT= RIGID_MOTION\nPITCHING_AMPL= 0 0 1", "`PITCHING_AMPL`"),
        (SLIDING, "", "", "MACH_NUMBER= 0.5", "one has `mach = 0.3`"),
        (SLIDING, "(outmix, inmix)", "(outmix, inflow)", "", "not markers of two zones"),
        (SLIDING, "MARKER_FLUID_INTERFACE", "%", "", "nothing says how"),
    ] {
        translate(BoxShape::Quad, &main.replace(old, new), rotor).expect(2, &[words]);
    }
}

//! `faceflux init`.

use approx::assert_relative_eq;
use faceflux::case::{Case, Model};
use faceflux::mesh::Mesh;

use crate::meshes::squares;
use crate::program::*;

pub const CONFIG: &str = include_str!("../fixtures/channel.cfg");

fn translate(config: &str) -> Outcome {
    faceflux_with(&[("a.cfg", config)], &["init", "a.cfg"])
}

#[test]
fn an_su2_case_is_translated_and_what_is_left_out_is_listed() {
    let run = translate(CONFIG).expect(0, &["left out: CFL_NUMBER\n", "SST-Vm", "my mesh.su2"]);
    assert!(run.out.contains("#   CFL_NUMBER"));
    assert_eq!(Case::parse(&run.out, &[]).unwrap().model(), Model::Sst);
    assert!(run.out.contains("total_temperature = 520.0\ntotal_pressure = 120000.0\ndirection = [1.0, 0.0, 0.0]"));

    let saved_on_windows = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n").replace("= ", "\t=\t"));
    let body = |run: &Outcome| run.out.split_once("[physics]").unwrap().1.to_owned();
    assert_eq!(body(&translate(&saved_on_windows)), body(&run));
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

//! `faceflux bench --mesh`.

use approx::assert_relative_eq;

use crate::program::{faceflux, number, words};

#[test]
fn the_vortex_and_the_step_follow_the_size_of_the_mesh() {
    let [small, large] = ["0.001", "50"].map(|size| {
        let made = faceflux(&words(&format!("mesh box --shape tet --cubes 6 --size {size} -o box.su2"))).expect(0, &[]);
        made.then(&words("bench --mesh box.su2 --backend cpu --set numerics.precision=f64 --json"))
            .expect(0, &[])
            .json()
    });
    assert_eq!(small["cells"], 1296);
    assert!(number(&small["density_change"]) > 1e-3);
    assert_relative_eq!(number(&small["density_change"]), number(&large["density_change"]), max_relative = 1e-6);
}

#[test]
fn the_step_is_stable_on_a_stretched_2d_mesh() {
    let mesh = concat!(env!("CARGO_MANIFEST_DIR"), "/meshes/flat_plate.su2");
    let found = faceflux(&["bench", "--mesh", mesh, "--backend", "cpu", "--json"]).expect(0, &[]).json();
    assert!((1e-12..0.1).contains(&number(&found["density_change"])), "{found}");
}

#[test]
fn a_missing_or_contradicted_mesh_is_bad_input() {
    let refused = [
        ("none.su2", "none.su2"),
        ("box.su2 --cubes 4", "--cubes"),
        ("box.su2 --set mesh.scale=2", "set no key of `mesh`"),
    ];
    let mut last = faceflux(&words("mesh box --cubes 3 -o box.su2")).expect(0, &[]);
    for (flags, error) in refused {
        last = last.then(&words(&format!("bench --backend cpu --mesh {flags}"))).expect(2, &[error]);
    }
}

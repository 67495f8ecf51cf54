//! The layout that `docs/architecture.md` describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A module may use only those before it.
const LAYERS: &str = "error choice file memory math hdf ranks physics mesh case backend ops linear autodiff problem \
                      discretization solver output simulation kernels layered ffi";

/// Each path within the folder, with its text.
fn sources(folder: &str, ending: &str) -> BTreeMap<PathBuf, String> {
    let root = Path::new(ROOT).join(folder);
    let paths = files_in(&root).into_iter().filter(|path| path.extension().is_some_and(|it| it == ending));
    paths.map(|path| (path.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn each_shader_lies_at_the_path_of_its_twin() {
    let (rust, shaders) = (sources("src", "rs"), sources("shaders", "wgsl"));
    // A kernel with variants has a folder of them.
    let twin = |shader: &Path| [shader, shader.parent().unwrap()].map(|path| path.with_extension("rs"));
    for shader in shaders.keys() {
        assert!(twin(shader).iter().any(|path| rust.contains_key(path)), "{} has no twin", shader.display());
    }
    // The two kernels of tridiagonal.rs each hand over to a method with a shader of its own.
    let has_code = |(path, text): &(&PathBuf, &String)| match path.starts_with("physics") {
        true => text.contains("<R: Real>") && !path.ends_with("mod.rs") && !path.ends_with("kind.rs"),
        false => text.contains("impl Kernel for") && !path.ends_with("tridiagonal.rs"),
    };
    for (path, _) in rust.iter().filter(has_code) {
        assert!(shaders.keys().any(|shader| twin(shader).contains(path)), "{} has no shader", path.display());
    }
}

#[test]
fn imports_run_one_way() {
    let layers: Vec<_> = LAYERS.split_whitespace().collect();
    for (path, text) in sources("src", "rs") {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
        if ["lib", "main", "cli"].iter().any(|it| module == *it) || path.ends_with("tests.rs") {
            continue;
        }
        let own = layers.iter().position(|it| module == *it).expect("each module has a layer");
        let code =
            text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines().filter(|it| !it.trim().starts_with("//"));
        for used in code.flat_map(|line| line.split("crate::").skip(1)) {
            let used = used.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            assert!(!layers[own + 1..].contains(&used), "{} uses `{used}`", path.display());
            let is_fluid_dynamics = ["physics", "mesh", "case"].contains(&used);
            assert!(!(is_fluid_dynamics && (module == "backend" || module == "linear")), "{}", path.display());
        }
    }
}

/// The path of the module that a file is.
fn module_of(file: &Path) -> PathBuf {
    if file.ends_with("mod.rs") { file.parent().unwrap().to_owned() } else { file.with_extension("") }
}

/// The whole path of each name that a module imports, or exports again.
fn imports(own: &Path, text: &str) -> Vec<PathBuf> {
    let starts = ["\nuse ", "\npub use ", "\npub(crate) use ", "\npub(super) use "];
    let statements = starts.iter().flat_map(|start| text.split(start).skip(1)).flat_map(|it| it.split(';').next());
    let paths = statements.flat_map(|statement| {
        let (stem, names) = statement.split_once('{').unwrap_or(("", statement));
        names.split([',', '}']).flat_map(|it| it.split_whitespace().next()).map(move |name| format!("{stem}{name}"))
    });
    let whole = |path: String| match path.replace("::", "/").split_once('/') {
        Some(("crate", rest)) => rest.into(),
        Some(("super", rest)) => own.parent().unwrap().join(rest),
        _ => own.join(path.replace("::", "/")),
    };
    paths.map(whole).collect()
}

#[test]
fn no_two_modules_of_a_folder_depend_on_each_other() {
    let files = sources("src", "rs").into_iter().filter(|(file, _)| !file.ends_with("tests.rs"));
    let modules: BTreeMap<_, _> =
        files.map(|(file, text)| (module_of(&file), imports(&module_of(&file), &text))).collect();
    // A name that a folder exports is followed to the file that defines it.
    let origin = |used: &Path| {
        let (folder, name) = (used.parent()?, used.file_name()?);
        modules.get(folder)?.iter().find(|it| it.starts_with(folder) && it.ends_with(name) && *it != used)
    };
    // From a module to a sibling, if it or anything in it imports that one or anything in it.
    let mut edges = Vec::new();
    for (own, used) in modules.iter().flat_map(|(own, all)| all.iter().map(move |used| (own, used))) {
        let used = std::iter::successors(Some(used), |it| origin(it)).last().unwrap();
        let depth = 1 + own.iter().zip(used).take_while(|(a, b)| a == b).count();
        let [from, to] = [own, used].map(|path| path.iter().take(depth).collect::<PathBuf>());
        edges.extend((from.iter().count() == depth && modules.contains_key(&to)).then_some((from, to)));
    }
    // A kernel's twin takes the CPU's store, and the CPU runs kernels.
    let takes_the_store = [("backend/kernel", "backend/cpu"), ("backend/cpu/lanes", "backend/cpu/store")];
    edges.retain(|(from, to)| !takes_the_store.iter().any(|edge| *from == *edge.0 && *to == *edge.1));
    assert!(edges.len() > 100);
    // Modules that depend on nothing are taken away, one by one. What is left leads into a cycle.
    while let Some(index) = edges.iter().position(|(_, to)| edges.iter().all(|(from, _)| from != to)) {
        let (_, end) = edges[index].clone();
        edges.retain(|(_, to)| *to != end);
    }
    assert_eq!(edges, []);
}

#[test]
fn no_folder_is_crowded() {
    let mut counts = BTreeMap::new();
    sources("src", "rs").keys().for_each(|path| *counts.entry(path.parent().unwrap().to_owned()).or_insert(0) += 1);
    assert!(counts.len() > 10 && counts.values().all(|&count| count <= 24), "{counts:?}");
}

#[test]
fn every_file_opens_with_what_it_is_for_and_every_kernel_with_what_it_is_given() {
    for (path, text) in sources("src", "rs") {
        assert!(text.starts_with("//! ") && !text.contains("TODO"), "{}", path.display());
    }
    for (path, text) in sources("shaders", "wgsl") {
        let header: Vec<_> = text.lines().take_while(|line| line.starts_with("//")).collect();
        let takes_fields = ["load_", "store_", "_data[", "parameters."].iter().any(|it| text.contains(it));
        assert!(!header.is_empty(), "{}", path.display());
        assert!(!takes_fields || header.iter().any(|line| line.starts_with("// Given:")), "{}", path.display());
    }
}

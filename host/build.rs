//! Links the `torch` feature's programs so that they find LibTorch, and its CUDA half too.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let Ok(folder) = env::var("DEP_TCH_LIBTORCH_LIB") else { return };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    // No symbol of libtorch_cuda is named, so the linker would drop it and CUDA would look absent.
    if std::path::Path::new(&folder).join("libtorch_cuda.so").exists() {
        println!("cargo::rustc-link-arg=-Wl,--no-as-needed");
        println!("cargo::rustc-link-arg=-ltorch_cuda");
        // The wheel's NVRTC opens its builtins by bare name, and only the older kind of rpath reaches that.
        println!(
            "cargo::rustc-link-arg=-Wl,--disable-new-dtags,-rpath,{folder}/../../nvidia/cu13/lib"
        );
    }
}

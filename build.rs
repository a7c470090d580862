//! Expands the specs in `primitives/` into the variant table, which `codegen-macros` then reads.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, process::ExitCode};

fn generate() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=primitives");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Err("error: pathforth runs only on Linux.".into());
    }
    let files = pathforth_spec::read_folder(Path::new("primitives"))?;
    let table = pathforth_spec::build_for(&files, &env::var("CARGO_CFG_TARGET_ARCH")?)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let (path, bytes) = (folder.join("table.bin"), table.to_bytes()?);
    fs::write(&path, &bytes)?;

    if env::var("PROFILE")? == "release" {
        link_compactly(&folder)?;
    }

    // The compiler cannot see that the macro reads the table, so the call changes with it.
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let mut call =
        format!("// Table {:016x}\ncodegen_macros::variant_table! {{\n{path:?}\n", hasher.finish());
    for primitive in &table.primitives {
        if let Some(meaning) = &primitive.meaning {
            let (origin, name) = (&primitive.origin, &primitive.name);
            writeln!(
                call,
                "/* {origin} */ {{ {meaning} }} // help: mend the meaning of `{name}` in {origin}"
            )?;
        }
    }
    for encoding in &table.encodings {
        writeln!(call, "{} // {}: check this instruction's operands", encoding.mnemonic, encoding.origin)?;
    }
    Ok(fs::write(folder.join("table.rs"), call + "}\n")?)
}

/// Every built executable is a copy of the binary, so its size counts.
fn link_compactly(folder: &Path) -> std::io::Result<()> {
    // SAFETY: the prototype is that of <gnu/libc-version.h>, and the result is a static C string.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    let glibc = unsafe {
        unsafe extern "C" {
            fn gnu_get_libc_version() -> *const std::ffi::c_char;
        }
        std::ffi::CStr::from_ptr(gnu_get_libc_version()).to_string_lossy()
    };
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if glibc.split('.').map_while(|part| part.parse::<u32>().ok()).ge([2, 36]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // Nothing unwinds in the binary: a panic aborts, and it has no symbols for a backtrace.
    let script = folder.join("no-unwinding.ld");
    fs::write(
        &script,
        "SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;",
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

fn main() -> ExitCode {
    match generate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

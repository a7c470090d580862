//! Expands the specs in `primitives/` into the variant table, which `codegen-macros` then reads.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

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
    link_at_fixed_address(&folder)?;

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

/// Relocating the binary's tables would be a tenth of start-up, and Forth's code and data have fixed
/// addresses anyway. Linkers differ in how they are told, so each way is tried on an empty program.
fn link_at_fixed_address(folder: &Path) -> Result<(), Box<dyn Error>> {
    // Low addresses are for Forth's memory.
    const WAYS: [&str; 2] =
        ["-Wl,-no-pie,--image-base=0x555500000000", "-Wl,-no-pie,--no-relax,-Ttext-segment=0x555500000000"];
    let (source, program) = (folder.join("empty.rs"), folder.join("empty"));
    fs::write(&source, "fn main() {}")?;
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    for way in WAYS {
        let mut rustc = Command::new(env::var("RUSTC")?);
        rustc.arg(&source).arg("-o").arg(&program).arg("--target").arg(env::var("TARGET")?);
        rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty())).arg(format!("-Clink-arg={way}"));
        if succeeds(&mut rustc) && succeeds(&mut Command::new(&program)) {
            println!("cargo::rustc-link-arg-bins={way}");
            break;
        }
    }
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

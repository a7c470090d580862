//! Damages C declarations and an executable's saved state at random. Each test is quick and always the
//! same; `FUZZ_SECONDS=600` makes it go on for that long, and `FUZZ_SEED=n` starts it elsewhere.

mod common;

use common::ScratchFolder;
use fastrand::Rng;
use std::fs;
use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::Instant;

/// Runs `check` for `least` seeds, and for more while there is time.
fn for_seeds(least: u64, mut check: impl FnMut(u64, &mut Rng)) {
    let setting = |name| std::env::var(name).map_or(0, |text| text.parse::<u64>().unwrap());
    let (start, first, seconds) = (Instant::now(), setting("FUZZ_SEED"), setting("FUZZ_SECONDS"));
    let mut seed = first;
    while seed < first + least || start.elapsed().as_secs() < seconds {
        check(seed, &mut Rng::with_seed(seed));
        seed += 1;
    }
    println!("{} seeds", seed - first);
}

const DECLARATIONS: [&str; 8] = [
    "int abs ( int x ) ;",
    "extern unsigned long long labs ( const volatile signed char * restrict p , short int ) ;",
    "double ldexp ( double , /* power */ int ) // scaled \n ;",
    "int printf ( const char * format , ... , float , size_t )",
    "void qsort ( void * , size_t , size_t , int ( * compare ) ( const void * , const void * ) ) ;",
    "struct file * abs ( enum colour c , union u * * , long table [ 3 ] [ ] , _Bool ) ;",
    "char * environ [ ] ;",
    "void ( * abs ) ( abs , uint8_t ) ;",
];
const ODD_PIECES: [&[u8]; 12] =
    [b"\n", b"\r\n", b"\\", b"*/", b"/*", b"\xff", b"\xc3\xa9", b"\0", b"..", b"long double", b"9", b"\t"];

fn mutated_declaration(rng: &mut Rng) -> Vec<u8> {
    let pieces_of =
        |rng: &mut Rng| rng.choice(DECLARATIONS).unwrap().split(' ').map(str::as_bytes).collect::<Vec<_>>();
    let mut pieces = pieces_of(rng);
    for _ in 0..rng.usize(..4) {
        let (at, others) = (rng.usize(..pieces.len()), pieces_of(rng));
        let other = if rng.u8(..4) == 0 { rng.choice(ODD_PIECES) } else { rng.choice(others) }.unwrap();
        match rng.u8(..5) {
            0 if pieces.len() > 1 => _ = pieces.remove(at),
            1 => pieces[at] = other,
            2 => pieces.truncate(at + 1),
            3 => {
                let repeated = pieces[at..pieces.len().min(at + rng.usize(1..4))].repeat(rng.usize(1..200));
                pieces.splice(at..at, repeated);
            }
            _ => pieces.insert(at, other),
        }
    }
    let mut text = Vec::new();
    for piece in pieces {
        text.extend(piece);
        text.extend((rng.u8(..12) != 0).then_some(b' '));
    }
    text
}

/// Whatever follows a declaration is not run.
#[test]
fn a_c_declaration_is_accepted_or_refused_with_a_cause_and_a_place() {
    let (mut accepted, mut refused) = (0, 0);
    for_seeds(20, |seed, rng| {
        let mut forth = pathforth::Forth::new().unwrap();
        // SAFETY: this only defines words.
        unsafe {
            forth
                .evaluate(
                    ": declare execute begin source nip >in ! refill 0= until ; : back ['] noop callback: ;",
                )
                .unwrap();
        }
        for _ in 0..100 {
            let word = rng.choice(["' extern: declare", "' typedef: declare", "' back declare"]).unwrap();
            let text = [word.as_bytes(), b" ", &mutated_declaration(rng)].concat();
            // SAFETY: it declares something, and runs none of it.
            match unsafe { forth.evaluate(&text) } {
                Ok(()) => accepted += 1,
                Err(error) => {
                    let case = format!("seed {seed}: {}\n{error:#}", text.escape_ascii());
                    assert!(
                        matches!(error.code(), Some(-12 | -13 | -39)) && case.contains("<evaluate>:"),
                        "{case}"
                    );
                    refused += 1;
                }
            }
            assert_eq!(forth.stacks().depth(), 0);
        }
    });
    assert!(accepted > refused / 20 && refused > accepted / 20, "{accepted} accepted, {refused} refused");
}

#[test]
fn a_damaged_executable_says_so_or_runs_as_before() {
    let folder = ScratchFolder::new();
    folder.write(
        "app.fs",
        "extern: int abs(int);  ' 1+ callback: int next(int);  create table 1 , 2 ,  s\" text\" 2constant text
         vocabulary other  marker m  1.5e  : main f. table 2@ + abs . text type s\" : x 4 . ; x m\" evaluate ;",
    );
    folder.run(&["build", "app.fs", "-o", "app"], "").success();
    let app = folder.path().join("app");
    let whole = fs::read(&app).unwrap();
    let state = fs::metadata(env!("CARGO_BIN_EXE_pathforth")).unwrap().len() as usize..whole.len();
    // The kernel refuses to run a file that is open for writing, and to open one that is running.
    let write = |offset: usize, bytes: &[u8]| {
        fs::OpenOptions::new().write(true).open(&app).unwrap().write_all_at(bytes, offset as u64).unwrap();
    };
    let mut refused = 0;
    for_seeds(150, |seed, rng| {
        // The small parts are at the ends.
        let start = match rng.u8(..4) {
            0 => state.start + rng.usize(..600),
            1 => state.end - rng.usize(1..600),
            _ => rng.usize(state.clone()),
        };
        let end = state.end.min(start + rng.choice([1, 1, 1, 8, 16, 5000]).unwrap());
        let mut bytes = whole[start..end].to_vec();
        match rng.u8(..4) {
            0 => bytes[0] ^= 1 << rng.u8(..8),
            1 => bytes.fill(rng.choice([0, 0x7F, 0xFF]).unwrap()),
            2 => bytes.copy_from_slice(&whole[rng.usize(state.start..=start)..][..end - start]),
            _ => rng.fill(&mut bytes),
        }
        write(start, &bytes);
        let run = common::finish(&mut Command::new(&app), "");
        write(start, &whole[start..end]);
        if run.status == Some(0) {
            assert_eq!(run.stdout, "1.5 3 text4 ", "seed {seed}");
        } else {
            assert!(run.status == Some(1) && run.stderr.contains("is damaged"), "seed {seed}: {run:?}");
            refused += 1;
        }
    });
    assert!(refused > 50);
}

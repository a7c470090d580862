//! C in both directions. The other side is written in Rust, with C's calling convention.

mod common;

use common::{LEVELS, ScratchFolder, evaluate};

/// A C type, the same in Rust, and a value at its edge in Rust and in Forth.
type TypeSample = (&'static str, &'static str, &'static str, &'static str);

const TYPES: [TypeSample; 12] = [
    ("signed char", "i8", "-128", "-128"),
    ("unsigned char", "u8", "255", "255"),
    ("short", "i16", "-32768", "-32768"),
    ("uint16_t", "u16", "65535", "65535"),
    ("int", "i32", "-2147483647", "-2147483647"),
    ("unsigned", "u32", "4294967295", "4294967295"),
    ("long long", "i64", "-9223372036854775807", "-9223372036854775807"),
    ("size_t", "usize", "usize::MAX", "-1"),
    ("_Bool", "bool", "true", "1"),
    ("const void *", "*const u8", "(0x123456789abc_usize as *const u8)", "$123456789abc"),
    ("float", "f32", "-1.25", "-1.25e"),
    ("double", "f64", "0.1", "0.1e"),
];

fn with_library(source: &str) -> ScratchFolder {
    let folder = ScratchFolder::new();
    folder.build_library("libtest.so", source);
    folder
}

fn run_with_library(folder: &ScratchFolder, level: &[&str], program: &str) -> common::Run {
    folder.write("test.fs", format!("library: ./libtest.so\n{program}"));
    folder.run(&[level, &["test.fs"]].concat(), "")
}

/// Each C function checks its arguments, and each driver passes the same ones to a callback.
#[test]
fn every_type_travels_in_every_place() {
    let (mut library, mut forth, mut state) = (String::new(), String::from("variable good\n"), 1_u64);
    let mut pick = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        // A float more often than its share, so that those registers run out too.
        TYPES[Some((state >> 33) as usize % 18)
            .filter(|&index| index < 12)
            .unwrap_or(10 + (state >> 63) as usize)]
    };
    let check =
        |value: &str| format!("{value} {} good @ and good !", if value.ends_with('e') { "f=" } else { "=" });
    for count in 0..40 {
        let (parameters, (result, rust_type, rust_result, forth_result)) =
            ((0..count).map(|_| pick()).collect::<Vec<_>>(), TYPES[count % TYPES.len()]);
        let join = |separator, each: &dyn Fn(usize, TypeSample) -> String| {
            parameters
                .iter()
                .enumerate()
                .map(|(index, &kind)| each(index, kind))
                .collect::<Vec<_>>()
                .join(separator)
        };
        let list = if count == 0 {
            "void".into()
        } else {
            join(", ", &|index, kind| format!("{} a{index}", kind.0))
        };
        let tests = join("", &|index, kind| format!("a{index} == {} && ", kind.2));
        let values = join(", ", &|_, kind| kind.2.into());
        let rust_list = join(", ", &|index, kind| format!("a{index}: {}", kind.1));
        library += &format!(
            "#[no_mangle] extern fn f{count}({rust_list}) -> {rust_type} {{ assert!({tests} true); {rust_result} }}
             #[no_mangle] extern fn drive{count}(f: extern fn({rust_list}) -> {rust_type}) -> i32 {{
                 (f({values}) == {rust_result}) as i32
             }}"
        );
        let checks: Vec<_> = parameters.iter().rev().map(|kind| check(kind.3)).collect();
        forth += &format!(
            "extern: {result} f{count}({list});\nextern: int drive{count}({result} (*f)({list}));\n\
             :noname {} {forth_result} ; callback: {result} back({list});\n\
             : test -1 good ! 3 0 do {} f{count} {} loop back drive{count} good @ and . depth . ; test\n",
            checks.join(" "),
            join(" ", &|_, kind| kind.3.into()),
            check(forth_result),
        );
    }
    let folder = with_library(&library);
    for level in LEVELS {
        assert_eq!(run_with_library(&folder, level, &forth).success(), "1 0 ".repeat(40));
    }
}

#[test]
fn integers_are_cut_to_their_declared_width() {
    let folder = with_library("#[no_mangle] extern fn same(x: i64) -> i64 { x }");
    let program = "aliasedextern: in long same(int8_t); aliasedextern: out unsigned short same(long);
                   aliasedextern: truth long same(bool);  $1FF in .  -1 out .  256 truth .";
    assert_eq!(run_with_library(&folder, &[], program).success(), "-1 65535 1 ");
}

#[test]
fn variadic_calls_print_in_order_with_forth() {
    let program = r#"extern: int printf(const char *format, ..., int, float, const char *, double);
        aliasedextern: print int printf(const char *, ...)
        ." a " z" %d %g %s %g " -1 2.5e z" x" 1e10 printf . z" 100%%" print . "#;
    assert_eq!(evaluate(program).success(), "a -1 2.5 x 1e+10 15 100%4 ");
}

#[test]
fn variables_type_names_and_long_declarations() {
    let folder = with_library(
        r#"#[no_mangle] static mut counter: i64 = 5;
           #[no_mangle] static name: [u8; 10] = *b"pathforth\0";
           #[no_mangle] unsafe extern fn next(by: i64) -> i64 { counter += by; counter }"#,
    );
    let program = "extern: long counter;  extern: const char name[];  typedef: long step;\r
                   extern: extern step next( /* a comment;\n over lines */\n step by \\ and another\n );
                   2 next .  10 counter !  1 next .  name zcount type";
    assert_eq!(run_with_library(&folder, &[], program).success(), "7 11 pathforth");
}

#[test]
fn a_throw_waits_until_c_has_returned() {
    let folder = with_library(
        "#[no_mangle] static mut finished: i32 = 0;
         #[no_mangle] unsafe extern fn each(f: extern fn(i32) -> i32) -> i32 {
             let sum = f(1) + f(2) + f(3);
             finished += 1;
             sum
         }",
    );
    let program =
        "extern: int each(void *f);  extern: int finished;  defer action  ' action callback: int f(int);
        :noname dup . dup 2 = 77 and throw ; is action   f ' each catch . drop  finished c@ .
        :noname drop 0 @ ; is action                     f ' each catch . drop  finished c@ .
        :noname drop f each ; is action                  f ' each catch . drop
        :noname dup ; is action                          f ' each catch . drop
        ' 2* is action  f each .  depth .
        :noname 3 (bye) ; is action  f ' each catch .";
    for level in LEVELS {
        let run = run_with_library(&folder, level, program);
        assert_eq!((&*run.stdout, run.status), ("1 2 77 1 -9 2 -5 -12 12 0 ", Some(3)), "{}", run.stderr);
    }
}

#[test]
fn a_callback_on_another_thread_is_refused() {
    let folder = with_library(
        "#[no_mangle] extern fn elsewhere(f: extern fn(usize) -> usize) -> usize {
             std::thread::spawn(move || f(0)).join().unwrap()
         }",
    );
    let program = "extern: void *elsewhere(void *);  ' 1+ callback: void *f(void *);  f elsewhere .";
    let run = run_with_library(&folder, &[], program);
    assert!(run.stderr.contains("a callback runs only on the thread"), "{run:?}");
    assert_eq!(run.success(), "0 ");
}

#[test]
fn a_fault_in_c_is_an_error_that_names_the_function() {
    let run =
        evaluate("extern: size_t strlen(const char *); 8 ' strlen catch . drop z\" abc\" strlen . 16 strlen");
    assert_eq!(run.stdout, "-9 3 ");
    let report = run.failure();
    assert!(report.contains("invalid memory address") && report.contains("in `strlen`"), "{report}");
}

#[test]
fn mistakes_are_named() {
    let many = format!("extern: int abs({});", ["int"; 128].join(","));
    for (program, message) in [
        ("library: libnosuch.so.9", "cannot load the library `libnosuch.so.9`"),
        ("extern: int nosuch(int);", "no loaded library has the C symbol `nosuch`"),
        ("extern: int abs(widget x);", "unknown C type `widget`"),
        ("extern: long double fabsl(long double);", "`long double` is not supported"),
        ("extern: struct pair div(int, int);", "`struct pair` can only be used through a pointer"),
        ("extern: int abs(int a int b);", "expected `,` or `)` in the C declaration, found `int`"),
        ("extern: int abs(int, void);", "cannot be `void`"),
        ("extern: int (int);", "expected a name"),
        ("extern: int abs(int", "ends before the `;`"),
        ("extern: int abs(int); abs", "stack underflow"),
        ("' dup callback: int f(int, ...);", "without `...`"),
        (
            "extern: void qsort(void *, size_t, size_t, void *); marker m
            :noname 2drop m ; callback: int order(void *, void *); pad 2 8 order qsort",
            "left 0 cells",
        ),
        ("c-library mine", "extern: double cos(double);"),
        (&many, "at most 127 parameters"),
    ] {
        let report = evaluate(program).failure();
        assert!(report.contains(message), "{program}: {report}");
    }
}

#[test]
fn the_manual_is_right() {
    let page = include_str!("../docs/c.md");
    let program: String = page.split("```forth").skip(1).flat_map(|rest| rest.split("```").next()).collect();
    assert_eq!(evaluate(&(program + "space items ? items cell+ ?")).success(), "1024. 1 Ada: 9.5 1 2 ");
}

#[test]
fn both_sides_of_a_fork_compile_their_own_code() {
    for fork in ["fork", "0 0 0 0 0 0 57 syscall"] {
        // The parent compiles a word, waits while the child compiles another, and runs its own again.
        let program = format!(
            "extern: int fork(void); extern: int wait(int *);
            : parent 1 . ; : child 20 30 + . ;
            : main {fork} if parent 0 ms 0 wait drop parent else 100 ms child then ; main"
        );
        for level in LEVELS {
            let output = common::run(&[level, &["-e", &program][..]].concat(), "").success();
            let mut numbers: Vec<_> = output.split_whitespace().collect();
            numbers.sort_unstable();
            assert_eq!(numbers, ["1", "1", "50"], "{fork} {level:?}");
        }
    }
}

#[test]
fn a_symbol_is_the_newest_library_s_that_defines_it_and_then_the_c_library_s() {
    let folder = with_library("#[no_mangle] extern fn rand() -> i32 { 42 }");
    folder.build_library("other.so", "#[no_mangle] extern fn rand() -> i32 { 7 }");
    let program = "library: libm.so.6 extern: int rand(void); rand .  extern: int abs(int); -3 abs .
        library: ./other.so extern: int rand(void); rand .  library: ./libtest.so extern: int rand(void); rand .";
    assert_eq!(run_with_library(&folder, &[], program).success(), "42 3 7 42 ");
}

#[test]
fn a_closure_can_be_a_callback() {
    let program = "extern: void qsort(void *, size_t, size_t, void *);
        : by-sign [{: sign :}h @ swap @ - sign * ;] ;  1 by-sign callback: int descending(void *, void *);
        create items 2 , 3 , 1 ,  items 3 cell descending qsort  items ? items cell+ ? items 2 th ? bye";
    assert_eq!(evaluate(program).success(), "3 2 1 ");
}

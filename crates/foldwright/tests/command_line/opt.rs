//! What `foldwright opt` does with flags, files and pipes.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::sandbox::{BINARY, GOOD, Sandbox, printed, refusal};

const SIMPLIFIED: &str = "define i8 @f(i8 %x) {\nnext:\n  ret i8 %x\n}\n";

#[test]
fn takes_every_spelling_of_a_flag() {
    let sandbox = Sandbox::new();
    for flags in [
        "-S -passes=simplifycfg good.ll",
        "good.ll --S --passes simplifycfg -o - --threads 3",
        "-S=true -p simplifycfg -f -verify-each -threads=1 -- good.ll",
        "-S -p=module(verify,function(simplifycfg<keep-loops>)) -disable-verify good.ll -o=/dev/stdout",
    ] {
        assert!(printed(sandbox.run(flags)).ends_with(SIMPLIFIED), "{flags}");
    }
    assert_eq!(printed(sandbox.run("-disable-output good.ll")), "");
    assert!(printed(sandbox.run("--help")).contains("simplifycfg"));
    assert!(printed(sandbox.run("--version")).contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn says_why_it_refuses() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("-S bad.ll", "bad.ll:2:10: error: "),
        ("-S absent.ll", "cannot read absent.ll"),
        ("-S .", "cannot read ."),
        ("-S good.ll bad.ll", "more than one input"),
        ("-S -O9 good.ll", "unknown flag '-O9'"),
        ("-S -dce good.ll", "write -passes=dce"),
        ("-S -p nothing good.ll", "unknown pass name 'nothing'"),
        ("-S -p simplifycfg<switch-to-loop> good.ll", "no option 'switch-to-loop'"),
        ("-S -p dce -p dce good.ll", "given twice"),
        ("-S good.ll --threads 0", "a number from 1"),
        ("-S=perhaps good.ll", "true or false"),
        ("-S good.ll -o", "-o needs a value"),
        ("-S good.ll -o absent/out.ll", "cannot write absent/out.ll"),
    ] {
        let message = refusal(sandbox.run(flags));
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

#[test]
fn refuses_a_huge_input_without_reading_it() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("sparse.ll")).unwrap().set_len(3 << 30).unwrap();
    assert!(refusal(sandbox.run("-S sparse.ll")).contains("limit of 2 GiB"));
}

#[test]
fn verifies_the_input_unless_told_not_to() {
    let sandbox = Sandbox::new();
    sandbox.write("own.ll", "define i8 @f() {\n  %x = add i8 %x, 1\n  ret i8 %x\n}\n");
    assert!(refusal(sandbox.run("-S own.ll")).starts_with("own.ll:2:"));
    assert!(printed(sandbox.run("-S -disable-verify own.ll")).contains("add i8 %x, 1"));
    assert!(refusal(sandbox.run("-S -disable-verify -p verify own.ll")).starts_with("own.ll:2:"));
    let message = refusal(sandbox.run("-S -disable-verify -p no-op-function,verify own.ll"));
    assert!(message.contains("the input was not verified"));
}

#[test]
fn reads_standard_input_with_windows_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.write("windows.ll", &GOOD.replace('\n', "\r\n"));
    let piped = |name| {
        let input = File::open(sandbox.path(name)).unwrap();
        printed(sandbox.command("-S").stdin(input).output().unwrap())
    };
    assert!(piped("good.ll").starts_with("; ModuleID = '<stdin>'"));
    assert_eq!(piped("windows.ll"), piped("good.ll"));
}

#[test]
fn a_link_named_opt_needs_no_subcommand() {
    let sandbox = Sandbox::new();
    symlink(BINARY, sandbox.path("opt")).unwrap();
    let output = Command::new(sandbox.path("opt"))
        .current_dir(sandbox.path(""))
        .args(["-S", "good.ll"])
        .output();
    assert_eq!(printed(output.unwrap()), printed(sandbox.run("-S good.ll")));
}

#[test]
fn a_failed_run_leaves_the_files_as_they_were() {
    let sandbox = Sandbox::new();
    refusal(sandbox.run("-S bad.ll -o old.ll"));
    refusal(sandbox.run("-S bad.ll -o new.ll"));
    assert_eq!(sandbox.read("old.ll"), "old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn the_output_may_be_the_input() {
    let sandbox = Sandbox::new();
    printed(sandbox.run("-S -p simplifycfg good.ll -o good.ll"));
    assert!(sandbox.read("good.ll").ends_with(SIMPLIFIED));
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn the_output_keeps_its_links_and_permissions() {
    let sandbox = Sandbox::new();
    fs::set_permissions(sandbox.path("old.ll"), Permissions::from_mode(0o640)).unwrap();
    for (link, target) in [("link.ll", "old.ll"), ("dangling.ll", "new.ll")] {
        symlink(target, sandbox.path(link)).unwrap();
        printed(sandbox.run(&format!("-S -p simplifycfg good.ll -o {link}")));
        assert!(sandbox.path(link).is_symlink() && sandbox.read(target).ends_with(SIMPLIFIED));
    }
    let mode = |name| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("old.ll"), mode("new.ll")), (0o640, mode("good.ll")));
}

#[test]
fn an_open_file_is_written_in_place() {
    assert!(
        printed(Sandbox::new().run("-S -p simplifycfg good.ll -o /dev/fd/1")).ends_with(SIMPLIFIED)
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_failure() {
    let sandbox = Sandbox::new();
    // More than a pipe holds, so the write fails even if another test's child briefly has its end.
    sandbox.write(
        "long.ll",
        &format!("@text = global [{0} x i8] c\"{1}\"", 1 << 20, "x".repeat(1 << 20)),
    );
    let mut child = sandbox
        .command("-S long.ll")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(refusal(child.wait_with_output().unwrap()), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let message = refusal(Sandbox::new().command("-S good.ll").stdout(full).output().unwrap());
    assert!(message.contains("cannot write to standard output"));
}

#[test]
fn traces_rules_in_the_order_of_the_functions() {
    let sandbox = Sandbox::new();
    // The larger function is taken first.
    sandbox.write(
        "two.ll",
        &format!("{GOOD}{}", GOOD.replace("@f", "@g").replace("  ret", "  add i8 1, 2\n  ret")),
    );
    let output = sandbox.run("-disable-output -p simplifycfg --trace-rules --threads 4 two.ll");
    let lines =
        "@f: simplifycfg: merge_into_predecessor\n@g: simplifycfg: merge_into_predecessor\n";
    assert_eq!(String::from_utf8_lossy(&output.stderr), lines);
}

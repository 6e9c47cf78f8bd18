import ctypes
import multiprocessing
import subprocess
import sys
import threading

import foldwright
import pytest
from llvmlite import binding, ir

DOUBLED = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}"


def triangle():
    """`f(n)` sums `0..n` in stack slots, as a simple front end would."""
    module, i64 = ir.Module(), ir.IntType(64)
    function = ir.Function(module, ir.FunctionType(i64, [i64]), "f")
    entry, test, step, done = (function.append_basic_block() for _ in range(4))
    build = ir.IRBuilder(entry)
    total, counter = build.alloca(i64), build.alloca(i64)
    build.store(i64(0), total)
    build.store(i64(0), counter)
    build.branch(test)
    build.position_at_end(test)
    build.cbranch(build.icmp_signed("<", build.load(counter), function.args[0]), step, done)
    build.position_at_end(step)
    build.store(build.add(build.load(total), build.mul(build.load(counter), i64(1))), total)
    build.store(build.add(build.load(counter), i64(1)), counter)
    build.branch(test)
    build.position_at_end(done)
    build.ret(build.load(total))
    return str(module)


@pytest.mark.parametrize("form", ["text", "bitcode"])
def test_llvmlite_runs_what_we_make_of_its_ir(form):
    module = foldwright.Module(triangle())
    module.simplify()
    assert "alloca" not in str(module)
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    if form == "text":
        parsed = binding.parse_assembly(module.to_text())
    else:
        parsed = binding.parse_bitcode(module.to_bitcode())
    machine = binding.Target.from_default_triple().create_target_machine()
    engine = binding.create_mcjit_compiler(parsed, machine)
    engine.finalize_object()
    run = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(engine.get_function_address("f"))
    assert [run(n) for n in (-1, 0, 1, 5, 1000)] == [0, 0, 0, 10, 499500]


def test_reads_the_bitcode_of_llvmlite():
    bitcode = binding.parse_assembly(DOUBLED).as_bitcode()
    assert "shl i32 %x, 1" in foldwright.simplify(bitcode)


def test_an_error_has_its_place():
    with pytest.raises(foldwright.Error, match="<input>:2:10: error") as caught:
        foldwright.Module("define i8 @f() {\n  ret i8 %lost\n}")
    assert (caught.value.line, caught.value.column) == (2, 10)
    assert caught.value.cause == "use of undefined value '%lost'"


def test_explains_and_takes_rules():
    rules = foldwright.Rules("version 1  rule seven  udiv(x, x) => 1")
    options = foldwright.Options(rules=rules, explain=True)
    [rewrite] = foldwright.Module(DOUBLED).run("instcombine", options).rewrites
    assert (rewrite.rules[0][0], rewrite.after) == ("mul_by_power_of_two", ["%y = shl i32 %x, 1"])
    assert "mul i32" in foldwright.simplify(DOUBLED, foldwright.Options(fuel=0))


def test_edits_a_function():
    module = foldwright.Module(DOUBLED)
    function = module.function("f")
    product = function.operations()[0]
    x, two = function.operands(product)
    assert (x, function.as_integer(two)) == (function.arguments()[0], 2)
    function.replace(function.results(product)[0], function.build(product, "add", [x, x]))
    function.erase(product)
    assert "add i32 %x, %x" in str(module)
    with pytest.raises(foldwright.Error, match="erased"):
        function.name_of(product)


def test_takes_mlir_to_llvm_ir():
    module = foldwright.Module("func.func @f(%x: index) -> index { return %x : index }")
    module.lower()
    translated = module.translate()
    assert (module.language, translated.language) == ("mlir", "llvm")
    assert "ret i64 %0" in str(translated)
    assert foldwright.simplify_affine_map("(i) -> (i + i - i)") == "(d0) -> (d0)"


def test_other_threads_run_while_it_works():
    lines = "".join(f"%v{n + 1} = add i32 %v{n}, 1\n" for n in range(20000))
    module = foldwright.Module(f"define i32 @f(i32 %v0) {{\n{lines}ret i32 %v20000\n}}")
    events, started = [], threading.Event()

    def work():
        started.set()
        module.simplify()
        events.append("worker")

    # With so long a turn, this thread runs again only when the worker gives up the lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        started.wait()
        events.append("main")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["main", "worker"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_works_in_a_forked_child():
    expected = foldwright.simplify(DOUBLED)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(foldwright.simplify, [DOUBLED]).get(60) == expected


def test_the_command():
    command = [sys.executable, "-m", "foldwright", "simplify"]
    assert "shl" in subprocess.check_output(command, input=DOUBLED, text=True)
    assert subprocess.run(command, input=b"define", capture_output=True).returncode == 1

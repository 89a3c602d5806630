"""A stand-in that runs the LLVM code which numba-cuda hands to NVIDIA's compiler.

The C library stands in for NVIDIA's `sin`, `exp` and their kin. Threads run one after another, so
two faults that only a card would show are looked for: a byte that two threads change, and an
access that is not aligned.
"""

import ctypes
import ctypes.util
import functools
import itertools
import re
import zlib
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from stand_in import StandIn, bytes_at, launch_in

from botyard.envs.core.engine.gpu.card import BLOCK_THREADS
from botyard.envs.core.jit.cuda.build import build_of
from botyard.envs.core.jit.cuda.launch import ENTRY, Launch

RENAMED = {"isnand": "isnan", "isinfd": "isinf", "isfinited": "finite", "powi": "llvm.powi.f64.i32"}
RENAMED |= {"powif": "llvm.powi.f32.i32"}
H100 = 90
REGISTERS = ("ctaid", "ntid", "tid")
ACCESS = re.compile(r"^  (?:\S+ = load|store) .*, ptr (%[\w.$-]+|%\"[^\"]*\"), align (\d+)", re.M)
VERSION = zlib.crc32(Path(__file__).read_bytes())


class Emulator(StandIn):
    def load(self, loop):
        run, _ = compiled(build_of(loop))
        return functools.partial(run_threads, run, loop)


def run_threads(run, loop, words):
    """The last block has threads to spare, as on a card. They all run backwards."""
    threads = launch_in(words).threads
    arrays = [bytes_at(*region) for region in set(regions(loop.arguments, iter(words.tolist())))]
    changed = [np.zeros(len(array), bool) for array in arrays]
    for thread in reversed(range(threads + 1)):
        before = [array.copy() for array in arrays]
        stray_bits = run(
            words.ctypes.data, thread // BLOCK_THREADS, BLOCK_THREADS, thread % BLOCK_THREADS
        )
        assert not stray_bits, f"{loop.body.__name__} makes an access that is not aligned"
        for array, old, earlier in zip(arrays, before, changed):
            now = array != old
            assert not (now & earlier).any(), f"two threads of {loop.body.__name__} write one byte"
            assert thread < threads or not now.any()
            earlier |= now


def regions(value, words):
    """Yield the address and the length of each array of a launch."""
    if isinstance(value, tuple):
        for part in value:
            yield from regions(part, words)
    elif isinstance(value, int):
        next(words)
    else:
        _, _, size, itemsize, address, *_ = itertools.islice(words, 5 + 2 * value.ndim)
        if size:
            yield address, size * itemsize


def builds_of(batch):
    """Of the loops that a batch has launched since its options last changed."""
    return [build_of(loop) for loop in batch._program._kernels]


def library_calls(build):
    """Name the functions of NVIDIA's library that a loop calls."""
    return {name for text in build.llvm() for name in re.findall(r'@"__nv_(\w+)"', text)}


@functools.cache
def compiled(build):
    llvm.load_library_permanently(ctypes.util.find_library("m"))
    code = build.stored(f"o{VERSION:x}", lambda: machine().emit_object(host_module(build.llvm())))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    kind = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int32] * len(REGISTERS))
    return kind(engine.get_function_address("run")), engine


def machine():
    return llvm.Target.from_default_triple().create_target_machine(opt=0, jit=True)


def host_module(texts):
    """Link a kernel's modules, with a function `run` that plays one thread."""
    whole, *rest = (llvm.parse_assembly(for_host(text)) for text in texts)
    for module in rest:
        whole.link_in(module)
    whole.link_in(llvm.parse_assembly(runner(whole.get_function(ENTRY))))
    target = machine()
    whole.triple, whole.data_layout = target.triple, str(target.target_data)
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(whole, llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(0)))
    return llvm.parse_assembly(ACCESS.sub(checked_access, str(whole)))


def for_host(text):
    text = re.sub(r"^(target (triple|datalayout)|!nvvm|@\"llvm.used).*", "", text, flags=re.M)
    text = text.replace("llvm.nvvm.read.ptx.sreg.", "sreg.").replace(" linkonce_odr ", " weak_odr ")
    return re.sub(r"__nv_(\w+)", lambda name: RENAMED.get(name[1], name[1]), text)


def checked_access(access):
    if access[2] == "1":
        return access[0]
    return f"  call void @note(ptr {access[1]}, i64 {int(access[2]) - 1})\n{access[0]}"


def runner(entry):
    kinds = [str(argument.type) for argument in entry.arguments]
    assert len(kinds) > len(Launch._fields)
    lines = ["@stray = global i64 0", f"declare void @{ENTRY}({', '.join(kinds)})"]
    for name in REGISTERS:
        lines.append(f"@{name} = global i32 0")
        lines.append(f"define i32 @sreg.{name}.x() {{ %v = load i32, ptr @{name}\n ret i32 %v }}")
    lines += [
        "define void @note(ptr %place, i64 %bits) {",
        "%address = ptrtoint ptr %place to i64\n%low = and i64 %address, %bits",
        "%old = load i64, ptr @stray\n%new = or i64 %old, %low\nstore i64 %new, ptr @stray",
        "ret void }",
        f"define i64 @run(ptr %words, {', '.join(f'i32 %{name}' for name in REGISTERS)}) {{",
        "store i64 0, ptr @stray",
        *(f"store i32 %{name}, ptr @{name}" for name in REGISTERS),
        *(f"%p{at} = getelementptr i64, ptr %words, i64 {at}" for at in range(len(kinds))),
        *(f"%a{at} = load {kind}, ptr %p{at}" for at, kind in enumerate(kinds)),
        f"call void @{ENTRY}({', '.join(f'{kind} %a{at}' for at, kind in enumerate(kinds))})",
        "%stray = load i64, ptr @stray\nret i64 %stray }",
    ]
    return "\n".join(lines)

"""Machine code for this processor: compiled once, stored, and loaded without numba."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
from llvmlite import binding as llvm

from valearn.base.files import written_whole
from valearn.base.locations import cache_folder

_loaded: list[llvm.ExecutionEngine] = []  # an engine owns its machine code


@cache
def processor() -> dict[str, str]:
    """This one, unless NUMBA_CPU_NAME names another, such as `haswell` for AVX2."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name = os.environ.get("NUMBA_CPU_NAME")
    features = "" if name else llvm.get_host_cpu_features().flatten()
    return {
        "cpu": name or llvm.get_host_cpu_name(),
        "features": os.environ.get("NUMBA_CPU_FEATURES", features),
    }


def register_bits() -> int:
    """Arm's registers have 128, but it has enough of them to work on two at once."""
    return 512 if "+avx512f" in processor()["features"] else 256


def _object_code(
    path: Path, write: Callable[[], llvm.ModuleRef], machine: llvm.TargetMachine
) -> bytes:
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    module = write()
    module.triple = machine.triple
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = False  # it takes time and registers, and gains nothing
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    with suppress(OSError), written_whole(path) as draft:
        draft.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def machine_code(
    facts: object, sources: Sequence[str], write: Callable[[], llvm.ModuleRef]
) -> llvm.ExecutionEngine:
    """What `write` gives may depend only on `facts` and on these files of the engine."""
    texts = [Path(__file__).with_stem(name).read_bytes() for name in ("machine", *sources)]
    key = hashlib.sha256(repr((facts, processor(), llvmlite.__version__)).encode())
    key.update(b"".join(texts))
    options = {**processor(), "opt": 2, "reloc": "pic", "codemodel": "small", "jit": True}
    if os.name == "nt":  # only with these does llvmlite write ELF, which its loader needs there
        options |= {"reloc": "static", "codemodel": "jitdefault"}
    machine = llvm.Target.from_default_triple().create_target_machine(**options)
    code = _object_code(cache_folder("kernels") / key.hexdigest(), write, machine)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _loaded.append(engine)
    return engine

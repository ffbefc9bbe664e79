"""The kernels compile to NEON instructions for AArch64, whatever machine runs the tests."""

import re

import llvmlite.binding as llvm
import numpy as np
import pytest
from llvmlite import ir

from golfsim import Variant, heuristic, load_player
from golfsim.compiler.jit import specialised
from golfsim.compiler.vector import emit_lookup
from golfsim.game.deals import shuffle
from golfsim.players import back_ends

TRIPLE, LANES = "aarch64-unknown-linux-gnu", 32
BYTE = ir.IntType(8)


def assembly(text):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    module = llvm.parse_assembly(re.sub(r"^target .*", "", text, flags=re.MULTILINE))
    module.triple = TRIPLE
    return llvm.Target.from_triple(TRIPLE).create_target_machine(opt=2).emit_assembly(module)


def count(pattern, code):
    return len(re.findall(rf"^\s+{pattern}", code, re.MULTILINE))


def new_function():
    kind = ir.FunctionType(ir.VoidType(), [BYTE.as_pointer()])
    function = ir.Function(ir.Module(), kind, "kernel")
    builder = ir.IRBuilder(function.append_basic_block())

    def vector_at(start, element, size):
        place = builder.gep(function.args[0], [ir.IntType(64)(start)])
        return builder.bitcast(place, ir.VectorType(element, size).as_pointer())

    return builder, vector_at


def test_a_look_up_is_one_instruction_for_each_register():
    builder, vector_at = new_function()
    table, indexes = vector_at(0, BYTE, 16), vector_at(16, BYTE, LANES)
    builder.store(emit_lookup(builder, {"aarch64"}, *map(builder.load, (table, indexes))), indexes)
    builder.ret_void()
    code = assembly(str(builder.module))
    assert (count(r"tbl\s", code), count(r"ldrb\s", code)) == (2, 0)


@pytest.mark.parametrize(
    ("player", "instruction"),
    [
        (load_player("tallest"), r"[su]max\s+v\d+\.16b"),
        (heuristic(lambda play, x=0.3: x * play.rank + play.height), r"fmul\s+v\d+\.2d"),
    ],
)
def test_a_game_is_played_in_vector_registers(player, instruction):
    loop = back_ends.LANES.prepare(player, Variant()).play.__self__.loop
    builder, vector_at = new_function()
    elements = [BYTE, ir.IntType(32), BYTE, ir.IntType(64), ir.DoubleType()]

    def fetch(group, row, is_uniform):
        size = 1 if is_uniform else LANES
        return builder.load(vector_at(4096 * group + row * size, elements[group], size), align=1)

    for row, result in enumerate(loop.emit(builder, {"aarch64"}, LANES, fetch)):
        builder.store(result, vector_at(row * LANES, BYTE, LANES))
    builder.ret_void()
    code = assembly(str(builder.module))
    assert count(instruction, code) >= 12 and count(r"tbl\s", code) >= 14
    assert count(r"fml[as]\s|fmadd\s", code) == 0
    assert count(r"\w+\s+v\d+\.", code) > 5 * count(r"\w+\s+[wx]\d+,", code)


@pytest.mark.slow
def test_deals_are_shuffled_in_vector_registers():
    kernel = specialised(shuffle._shuffle, None, _SIZE=52, _LANES=LANES, _WORD_LANES=LANES // 4)
    room = np.empty(54 * LANES, np.int8), np.empty((1, 52, LANES), np.int8)
    kernel(0, 1, shuffle._rejection_limits(52), 0, -1, True, room)
    # numba's own reference counting has already been lowered for this machine.
    text = kernel.inspect_llvm(kernel.signatures[0]).replace("llvm.x86.atomic", "atomic")
    code = assembly(text)
    assert count(r"umull2?\s+v", code) > 100 and count(r"cm(gt|ge)\s+v\d+\.16b", code) >= 24

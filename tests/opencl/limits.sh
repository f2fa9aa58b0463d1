#!/usr/bin/env bash
# Devices that are old, lack float64 or run out of memory.
# shellcheck source=tests/opencl/drivers.sh
source "$(dirname "$0")/drivers.sh"

behaviour "an OpenCL 1.1 driver gets no later call or build flag, from Keel or from CLBlast"
machine_with "real=$oclgrind" type=discrete version=1.1
on_opencl 0 strict compute:{float32,float64,int64} functions matmul:int32:20 matmul:float32:64
expect_no_err
expect_traced 2 'launch Xgemm.*'
expect_all_released

behaviour "OpenCL 1.0 is refused by name"
machine_with "real=$oclgrind" version=1.0
list_devices
expect_reason broken 'test.icd: the device has OpenCL 1.0, and Keel needs 1.1'

behaviour "kernels that allow only small groups are built again for those"
machine_with "real=$oclgrind" type=discrete group_size=32
on_opencl 0 strict compute:float32 matmul:int32:20
expect_no_err

behaviour "without float64, no source has a double, and float32 and integers stay on the device"
for version in '' 1.1; do # Under 1.1, division would borrow float64 to round correctly.
    machine_with "real=$oclgrind" float64=no "version=$version"
    on_opencl 0 strict compute:{float32,int32,int64} functions matmul:float32:20 stats
    expect_out '^fallbacks 0$'
    (($(traced source) > 10)) || fail "the driver saw too few sources"
    expect_traced 0 'source with double'
done

behaviour "float64 then runs on the CPU, kernel by kernel, and each is counted and logged"
KEEL_LOG=info on_opencl 0 compute:float64 stats matmul:float64:64 compute:float32 stats
expect_out '^opened opencl:0'
expect_err '^keel: info: opencl:0 left a gemm .* to cpu:0'
expect_traced 0 'source with double'
expect_out '^fallbacks 3$' # A map and two sums.
expect_out '^fallbacks 7$' # Then a product, and the casts of its operands and its result.
(($(grep -c 'to cpu:0$' <<<"$err") == 7)) || fail "expected a line for each fallback"

behaviour "strict forbids that, and the session goes on"
on_opencl 1 strict compute:float64 compute:float32
expect_out '^compute:float64: unsupported: .*opencl:0 cannot run this .* in float64.* strict'
expect_out '^compute:float32: ok'

behaviour "a session that requires float64 passes over such a GPU"
machine_with "real=$oclgrind" float64=no type=discrete
expect_exit 0 "$application" compute:float32 close require_float64 strict compute:float64
expect_out '^opened opencl:0'
expect_out '^opened cpu:0'

behaviour "a device with float64 does get doubles"
machine_with "real=$oclgrind"
on_opencl 0 strict compute:float64
(($(traced 'source with double') > 0)) || fail "the driver saw no double"

behaviour "a buffer above the device's largest is out of memory, with the size and the limit"
machine_with "real=$oclgrind" largest_buffer=$((100 << 10))
on_opencl 1 fill:$((200 << 10)) fill:$((100 << 10))
expect_out '^fill:204800: out of memory: .* cannot allocate 200.* KiB.* largest buffer is 100'
expect_out '^fill:102400: ok'

behaviour "so is a buffer that fails at creation, first use or launch, and the session goes on"
for point in creation first_use launch; do
    machine_with "real=$oclgrind" type=discrete memory=$((100 << 10)) memory_fails=$point
    on_opencl 1 fill:$((256 << 10)) compute:float32
    expect_out '^fill:262144: out of memory: .*opencl:0 cannot .* 256.* KiB .* [0-9.]+ [MG]iB'
    expect_out 'CL_MEM_OBJECT_ALLOCATION_FAILURE'
    expect_out '^compute:float32: ok'
    expect_all_released
done

behaviour "a launch that fails only in its event fails the read, and a new session works"
machine_with "real=$oclgrind" type=discrete memory=$((100 << 10)) memory_fails=event
on_opencl 1 fill:$((256 << 10)) compute:int32 close compute:float32
expect_out '^fill:262144: device lost: out of memory: .* cannot work on 256.* KiB .* [0-9.]+ [MG]iB'
expect_out '^compute:int32: device lost: out of memory: .*Open a new session'
expect_out '^compute:float32: ok'

behaviour "the write that places a new buffer cannot land on its data"
machine_with "real=$oclgrind" type=discrete writes=late
on_opencl 0 fill:4000

behaviour "a launch that was queued and then failed is never repeated"
machine_with "real=$oclgrind" flush_fails=2 # The first is the session's test kernel.
on_opencl 1 fill:4000 fill:4000 close fill:4000
(($(grep -c '^fill:4000: device lost: .*clFlush.*Open a new session' <<<"$out") == 2)) ||
    fail "expected the session to be lost"
expect_out '^fill:4000: ok'

#!/usr/bin/env bash
# Matrix products, through CLBlast and without it.
# shellcheck source=tests/opencl/drivers.sh
source "$(dirname "$0")/drivers.sh"

# CLBlast's kernels for products are called Xgemm and Xgemm…, and the first of each is a check.

behaviour "small products and those of integers do not go to CLBlast"
machine_with "real=$oclgrind"
on_opencl 0 strict matmul:float32:20 matmul:int32:64
expect_traced 0 'launch Xgemm.*'

behaviour "without CLBlast, the generated kernel multiplies, and the log says why"
touch "$machine/libclblast.so.1"
LD_LIBRARY_PATH=$machine KEEL_LOG=info on_opencl 0 strict matmul:float32:64
expect_err '^keel: info: opencl:0 uses its generated matmul, because CLBlast cannot be loaded'

behaviour "so it does when CLBlast fails, with one warning and no second try"
machine_with "real=$oclgrind" clblast=refused
on_opencl 0 strict matmul:float32:{64,65}
expect_err '^keel: warning: .* generated matmul for float32.*CL_INVALID_WORK_GROUP_SIZE \(-54\)'
(($(grep -c '^keel: ' <<<"$err") == 1)) || fail "expected one warning"
expect_traced 1 'launch Xgemm.*'
expect_all_released

behaviour "when CLBlast is wrong in one precision, an odd-sized check finds it, and the other stays"
for dtype in float32 float64; do
    machine_with "real=$oclgrind" clblast=$dtype
    on_opencl 0 strict matmul:{float32,float64}:64
    expect_err "^keel: warning: .* matmul for $dtype.* multiplied \(35, 39\) by \(39, 37\) wrongly"
    [[ $err != *$'\n'* ]] || fail "expected one warning"
    expect_traced 3 'launch Xgemm.*'
done

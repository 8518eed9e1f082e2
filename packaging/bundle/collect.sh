#!/bin/sh
# Usage: collect.sh [FOLDER [DEVICE]]
# Checks, calibrates, tunes and benchmarks one OpenCL device (by default the first GPU), and times
# PyTorch, CuPy and CUB beside it if they are here. FOLDER, by default kiln-results, gets every result.
# It ends within BUDGET seconds, 570 by default: a step that runs out of time keeps what it has.
here=$(dirname "$(readlink -f "$0")")
out=${1:-kiln-results} on=${2:-opencl} budget=${BUDGET:-570}
mkdir -p "$out" && cd "$out" || exit 1
start=$(date +%s) status=0
export KILN_CACHE_DIR="$PWD/cache"

# Runs a command until a percentage of the budget is used, so time that one step leaves goes to the next.
step() {
    name=$1 seconds=$((start + budget * $2 / 100 - $(date +%s)))
    shift 2
    timeout -k 2 $((seconds > 0 ? seconds : 1)) "$@" >"$name.txt" 2>&1
    case $? in
    0) outcome="done" ;;
    124 | 137) outcome="ran out of time" ;;
    *) outcome="FAILED" status=1 ;;
    esac
    echo "$name: $outcome at $(($(date +%s) - start)) s" | tee -a summary.txt
}

rm -f summary.txt
step devices 5 "$here/kiln" devices --on "$on"
cat devices.txt
[ $status = 0 ] || exit 1
# This takes about a minute, so it is done beside the step that times nothing.
PATH=$PATH:/usr/local/cuda/bin timeout $((budget / 4)) nvcc -O3 -std=c++17 -arch=native -Xcompiler -fPIC -shared \
    "$here/cub_sort.cu" -o cub.so >cub.txt 2>&1 &
step check 25 "$here/kiln" check --on "$on"
wait
step calibrate 30 "$here/kiln" calibrate
step tune 45 "$here/kiln" tune --on "$on" --seconds $((budget / 8))
# shellcheck disable=SC2046 # a list of names
step bench 80 "$here/kiln" bench $("$here/kiln" bench --suite arrayfire --list) 'Fused_*' \
    'Series_r*_10000x3900' 'Series_r*_1000x390' 'Series_r*_100x390000' 'Tensor_*_norm_*' 'Tensor_softmax_*' \
    'Products_f32_1024x*' 'batched_*_f32_10007x*' 'batched_solve_f64_1024x*' 'batched_cholesky_f64_1024x*' \
    'batched_svd_f64_1024x*' 'batched_eigh_f64_1024x*' --quick --on "$on" --json bench.json --csv bench.csv
if command -v python3 >/dev/null; then
    step peers 98 python3 "$here/gpu_peers.py" bench.json peers.json
else
    echo "The peers are not timed, because there is no python3." >peers.txt
fi
step compare 100 "$here/kiln" compare bench.json --html report.html
cp -r cache/kiln-tuning . 2>/dev/null
rm -rf cache cub.so
tail -n 3 check.txt bench.txt peers.txt
echo "The results are in $out."
exit $status

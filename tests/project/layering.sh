#!/usr/bin/env bash
# Each folder includes only what lies below it, and CUDA and OpenCL stay out of src/ but for the StarPU layer,
# which keeps CUDA to its cuda files.
source "$(dirname "$0")/common.sh"
skip_under_sanitizer .

layers=(base device data task sched exec replay runtime)
bases_for_tools='src/base/(clock|compiler|hash|quoted|table|text|trace_format)\.h$'

# Prints a pattern for the project's files that a file may include.
visible_from() {
	local layer below=
	case $1 in
	include/*) echo '^include/' ;;
	schedulers/*) echo '^(include/rill_sched\.h$|schedulers/)' ;;
	doc/examples/*) echo '^(include|doc/examples)/' ;;
	tools/*) echo "^(include/|${1%"/${1#tools/*/}"}/|tools/common/|doc/examples/|$bases_for_tools)" ;;
	drivers/*/*) echo "^(include|${1%"/${1#drivers/*/}"}|src/base|src/device)/" ;;
	drivers/*) echo '^(include|drivers|src/base|src/device)/' ;;
	src/mpi/*) echo '^(include/|src/mpi/|src/base/(clock|compiler|hash|park|pool|refusal|text|uses|zeroed)\.h$)' ;;
	src/starpu/*) echo '^(include/|src/starpu/|src/base/(clock|compiler|pool|text)\.h$)' ;;
	src/*)
		for layer in "${layers[@]}"; do
			below+="|src/$layer/"
			[[ $1 != "src/$layer/"* ]] || { echo "^(include/rill(/[a-z]+|_layout|_library|_sched)?\.h\$$below)" && return; }
		done
		return 1
		;;
	esac
}

# find_included FILE NAME: sets `path` to the project's file that FILE includes as NAME, or fails if there is none.
find_included() {
	local folder
	for folder in "${1%/*}" include src . tools include/starpu; do
		[[ -f $folder/$2 ]] || continue
		path=${folder#.}/$2
		if [[ $path == *./* ]]; then path=$(realpath --relative-to=. "$folder/$2"); else path=${path#/}; fi
		return
	done
	return 1
}

cuda_in() {
	code_of "$1" | grep -oE '\b(cu(da|blas|solver)?[A-Z]|CU[a-z])\w*|^\s*#\s*(el)?if.*(CUDA|CUBLAS)\w*' || true
	grep -oE '^\s*#\s*include\s*["<]cu(da|blas|solver)\w*\.h' "$1" || true
}

opencl_in() {
	code_of "$1" | grep -oE '\b(cl[A-Z]|cl_|CL_)\w*|^\s*#\s*(el)?if.*OPENCL\w*' || true
	grep -oE '^\s*#\s*include\s*["<]CL/' "$1" || true
}

# Prints a line for each breach in the tree that starts at this folder. Few files cost a process of their own.
breaches() {
	local file files name path
	local -A visible
	mapfile -t files < <(find include src drivers schedulers tools doc/examples -regextype egrep \
		-regex '.*\.(c|h|cu|cuh|cpp|hpp)')
	for file in "${files[@]}"; do
		[[ -v visible[${file%/*}] ]] || visible[${file%/*}]=$(visible_from "$file") || echo "$file: in no known layer"
	done
	while IFS=: read -r file name; do
		if find_included "$file" "$name" && [[ ! $path =~ ${visible[${file%/*}]} ]]; then
			echo "$file: includes $path"
		fi
	done < <(grep -HoP '^\s*#\s*include\s*["<]\K[^">]+' "${files[@]}")
	while read -r file; do
		[[ $file != src/* || $file == src/starpu/*cuda* ]] || cuda_in "$file" | sed "s|^|$file: uses CUDA: |"
		[[ $file != src/* || $file == src/starpu/* ]] || opencl_in "$file" | sed "s|^|$file: uses OpenCL: |"
	done < <(grep -lE '\b(cu(da|blas|solver|[A-Z])|cl[A-Z_]|CL)|CU|OPENCL' "${files[@]}")
}

# expect_breach FILE TEXT: the check must notice this file, and nothing else, in a small tree.
expect_breach() {
	local found
	mkdir -p "${1%/*}"
	echo "$2" >"$1"
	found=$(breaches)
	[[ $found == "$1: "* && $found != *$'\n'* ]] || fail "for '$2' in $1, the check said: ${found:-nothing}"
	rm "$1"
}

cd "$scratch"
mkdir -p include/starpu doc/examples drivers/cuda schedulers src/base src/starpu src/task tools/info
touch include/starpu/starpu.h drivers/cuda/calls.h tools/info/models.h
touch src/base/error.h src/starpu/layer.h include/rill_cuda.h src/base/pool.h src/task/task.h
expect_breach src/data/a.c '#include "task/task.h"'
expect_breach src/data/a.c '# include "../task/task.h"'
expect_breach drivers/cpu/a.c '#include <task/task.h>'
expect_breach schedulers/a.c '#include "base/pool.h"'
expect_breach include/a.h '#include "base/pool.h"'
expect_breach src/extra/a.c 'int a;'
expect_breach src/exec/a.c '/* "a" */ cudaStream_t stream; /* cudaFree */'
expect_breach src/exec/a.c '#ifdef RILL_WITH_CUDA'
expect_breach src/exec/a.c '#include <cuda_runtime_api.h>'
expect_breach src/exec/a.c '#include <rill_cuda.h>'
expect_breach src/data/a.c 'cl_mem buffer;'
expect_breach src/data/a.c '#ifdef RILL_WITH_OPENCL'
expect_breach src/data/a.c '#include <CL/cl.h>'
expect_breach src/starpu/a.c '#include "task/task.h"'
expect_breach src/starpu/cuda.c '#include "base/error.h"'
expect_breach src/starpu/a.c '#ifdef STARPU_USE_CUDA'
expect_breach src/runtime/a.c '#include "starpu/layer.h"'
expect_breach src/runtime/a.c '#include <starpu.h>'
expect_breach src/data/disk/a.c '#include "task/task.h"'
expect_breach include/a.hpp '#include "base/pool.h"'
expect_breach drivers/opencl/a.c '#include "../cuda/calls.h"'
expect_breach tools/bench/a.cu '#include "task/task.h"'
expect_breach tools/bench/a.c '#include "info/models.h"'
expect_breach doc/examples/a.c '#include "base/pool.h"'

cd "$top_srcdir"
found=$(breaches) || fail "cannot read the source tree"
[[ -z $found ]] || fail "the layering is broken:"$'\n'"$found"

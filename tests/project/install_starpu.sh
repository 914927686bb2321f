# A part of install.sh: StarPU programs build against the installed layer, under each of its names.
# shellcheck shell=bash disable=SC2154 # install.sh sets the variables

# The layer finds librill with no help. But it looks in the real libdir first, where an earlier release may lie.
own_path=(-u LD_LIBRARY_PATH)
if [[ -e $libdir/librill.so.0 ]]; then
	own_path=("LD_LIBRARY_PATH=$lib:$starpu/lib")
	export "${own_path[0]}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi

expect_starpu_user() {
	local output
	output=$(env "${own_path[@]}" STARPU_NCUDA=0 "$scratch/user") || fail "the StarPU program $1 failed"
	[[ $output == "StarPU 1.4: 3 6 9" ]] || fail "the StarPU program $1 printed '$output'"
}

! find "$staged" -path "$starpu" -prune -o -iname '*starpu*' ! -name '*.md' -print | grep . ||
	fail "these could shadow a real StarPU"
for package in starpu-1.4 starpu-1.3 starpu libstarpu; do
	expect_output 1.4.12 ask_pkg_config --modversion $package
done
build_user starpu-1.4 ../starpu/user.c "${cc[@]}"
expect_starpu_user "in C"
for standard in c++11 c++20; do
	build_user starpu-1.3 ../starpu/user.c "${cxx[@]}" -std=$standard -x c++
	expect_starpu_user "in $standard"
done

# Some build systems know only the prefix.
read -ra sanitizer_flags <<<"$SANITIZER_FLAGS"
for names in 1.3:starpu-1.3 1.4:starpu; do
	"${cc[@]}" -std=c99 -Wall -Wextra -Werror "${sanitizer_flags[@]}" -I"$starpu/include/starpu/${names%:*}" \
		"$here/../starpu/user.c" -o "$scratch/user" -L"$starpu/lib" -Wl,-rpath,"$starpu/lib" -l"${names#*:}" ||
		fail "cannot build with -l${names#*:}"
	expect_starpu_user "linked with -l${names#*:}"
done

packages=(starpu-1.4)
if grep -q 'STARPU_USE_MPI 1' "$starpu/include/starpu/1.4/starpu_config.h"; then
	packages=(starpumpi-1.4 starpumpi-1.3 starpumpi libstarpumpi)
	for package in "${packages[@]}"; do
		expect_output 1.4.12 ask_pkg_config --modversion "$package"
	done
	for file in "$starpu"/lib/libstarpumpi{,-1.3}.so; do
		[[ $file -ef $starpu/lib/libstarpumpi-1.4.so ]] || fail "$file is not installed"
	done
	build_user starpumpi-1.3 ../starpu/mpi/user.c "${cc[@]}"
	if [[ -n $MPIRUN ]]; then
		expect_output "StarPU-MPI 1: 11 1" on_two_ranks "${own_path[@]}" STARPU_NCUDA=0 "$scratch/user"
	fi
fi

read -ra include_flags <<<"$(ask_pkg_config --cflags "${packages[0]}")"
for header in "$starpu"/include/starpu/1.4/*.h; do
	[[ -e $pc/rill-cublas.pc || $header != *_cu@(blas_v2|solver).h ]] || continue
	"${cc[@]}" "${include_flags[@]}" -fsyntax-only -w -x c "$header" || fail "$header does not stand alone"
done

if [[ -n $NVCC ]]; then
	grep -q 'STARPU_USE_CUDA 1' "$starpu/include/starpu/1.4/starpu_config.h" || fail "starpu_config.h hides CUDA"
	read -ra nvcc_flags <<<"$NVCCFLAGS $(ask_pkg_config --cflags --libs starpu-1.4)"
	if [[ -z $SANITIZER_FLAGS ]]; then
		"$NVCC" -x cu "$here/../starpu/user.c" -o "$scratch/user" "${nvcc_flags[@]}" || fail "nvcc refuses the layer"
		expect_starpu_user "built by nvcc"
	fi
fi

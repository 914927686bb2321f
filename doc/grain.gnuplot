# Draws grain.svg from grain.tsv: the lines of `rill-bench grain`, and of `openmp-grain` named by runtime.
# Run `gnuplot grain.gnuplot` in this folder.
set terminal svg size 720,400 font "sans,13" background "white"
set output "grain.svg"
set logscale x
set xrange [0.25:100]
set yrange [0:1]
set xtics (0.25, 0.5, 1, 2, 5, 10, 20, 50, 100)
set xlabel "Length of a task (µs)"
set ylabel "Parallel efficiency"
set key top left reverse Left
set grid

points(name) = sprintf("< sed -n 's/^grain\\.%s\\.\\([0-9.]*\\)us/\\1/p' grain.tsv", name)
plot points("rill") with linespoints linewidth 2 pointtype 7 title "rill", \
     points("llvm") with linespoints linewidth 2 pointtype 5 title "LLVM OpenMP", \
     points("gnu") with linespoints linewidth 2 pointtype 9 title "GNU OpenMP"

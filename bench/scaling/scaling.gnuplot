# Draws scaling.txt, the output of scaling_bench, as scaling.svg.
set terminal svg size 900,300 font "sans,11" background "white"
set output "scaling.svg"
set multiplot layout 1,3
set logscale x
set xlabel "receivers"
set grid
round_trips = "0.1 10 250"
label(i) = word(round_trips, i + 1) . " ms"

set title "Goodput, % of the link"
set yrange [0:100]
set key bottom left title "round trip"
plot for [i=0:2] "scaling.txt" index i using 2:3 with linespoints lw 2 pt 7 title label(i)

unset key
set title "Feedback packets per data packet"
set yrange [0:*]
plot for [i=0:2] "scaling.txt" index i using 2:4 with linespoints lw 2 pt 7

set title "Time to repair a shared loss, ms"
set yrange [0.1:*]
set logscale y
plot for [i=0:2] "scaling.txt" index i using 2:7 with linespoints lw 2 pt 7
unset multiplot

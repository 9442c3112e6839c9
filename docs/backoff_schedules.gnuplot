# Draws backoff_schedules.svg. From this directory, with nakretry on the PATH:
#   gnuplot backoff_schedules.gnuplot

set terminal svg size 900,480 font "sans-serif,13" background "white"
set output "backoff_schedules.svg"

strategies = "constant exponential list slotted full-jitter equal-jitter decorrelated"
retries = 12
clients = 12

flags(name) = name eq "list" ? "--delays 0.1s,0.1s,0.5s,0.5s,2s" : "--min 0.1s"
schedule(name, seed) = sprintf( \
    "< nakretry --strategy %s %s --max 5s --seed %d --print-schedule %d", \
    name, flags(name), seed, retries)

set multiplot layout 2,4 margins 0.06,0.98,0.11,0.92 spacing 0.04,0.17
unset key
set border 3 linecolor "#666666"
set grid ytics linecolor "#dddddd" dashtype solid
set xrange [0.5:retries + 0.5]
set yrange [0:5.3]
set xtics 1,2 nomirror
set ytics 1 nomirror
set xlabel "retry" offset 0,0.6

do for [i = 1:words(strategies)] {
  name = word(strategies, i)
  set title name font ",15" offset 0,-0.7
  set ylabel (i % 4 == 1 ? "delay (s)" : "") offset 0.5,0
  plot for [seed = 2:clients] schedule(name, seed) using ($0 + 1):1 \
           with lines linecolor "#b7cde6", \
       schedule(name, 1) using ($0 + 1):1 \
           with linespoints linecolor "#174a84" linewidth 2 pointtype 7 pointsize 0.5
}
unset multiplot

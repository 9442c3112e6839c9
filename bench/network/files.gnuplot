# Bars of $rates: a row for each cell, a column for each of `contestants`.
set terminal svg size 860,380 font "sans,13" background "white"
set title "A file to 1 and 3 receivers (no bar: every run failed)"
set ylabel "MB/s, median"
set yrange [0:*]
set border 3
set tics nomirror scale 0
set grid ytics linecolor "#dddddd" dashtype solid
set key top right
set style data histograms
set style histogram clustered gap 1
set style fill solid noborder
set offsets -0.4, -0.4, graph 0.05, 0
color(name) = name eq "nakcast" ? 0x0072b2 : name eq "udpcast" ? 0xe69f00 : \
              name eq "uftp" ? 0x009e73 : name eq "zeromq" ? 0xcc79a7 : 0xbbbbbb
label(name) = name eq "udp" ? "bare UDP, no repair" : name
name(i) = word($rates[1], i)
plot for [i = 2:contestants + 1] $rates skip 1 using i:xtic(1) \
     linecolor rgb color(name(i)) title label(name(i))

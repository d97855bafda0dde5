# qacct -j without a job ends with the totals, by the categories that are named.
cat >usage.acct <<'END'
# Version: 8.1.9
#
all.q:node1:lab:alice:align:1:sge:0:1578642900:1578643200:1578646800:0:0:3600:2700.000000:225.000000:2048.000000:0:0:0:0:101:1:0:8.000000:16:0:0:0:30:40:genome:biology:NONE:1:0:2925.000000:1800.000000:0.250000:-l h_rt=86400:0.125000:NONE:268435456.000000:0:0
long.q:node2:lab:bob:fold:2:grant7:0:1580507700:1580508000:1580522400:0:0:14400:43200.000000:900.000000:4096.000000:0:0:0:0:102:2:0:8.000000:16:0:0:0:30:40:protein:biology:smp:4:0:44100.000000:28800.000000:0.500000:-l h_rt=86400 -pe smp 4:0.250000:NONE:536870912.000000:0:0
all.q:node1:carol:carol:sweep:3:sge:0:1580720100:1580720400:1580720480:0:0:80:60.000000:5.000000:6144.000000:0:0:0:0:103:3:0:8.000000:16:0:0:0:30:40:NONE:physics:NONE:1:1:65.000000:40.000000:0.750000:-l h_rt=86400:0.375000:NONE:805306368.000000:0:0
END
for options in '-j' '-j -o' '-o bob -j' '-j -o nobody' '-j -q -b 202002010000' '-j align' '-j 2 -o'; do
  # shellcheck disable=SC2086
  MASK='/^jobnumber/b; /^[a-z_]+ +[^ ]+( .{0,30})? *$/d' run qacct -f usage.acct $options
done

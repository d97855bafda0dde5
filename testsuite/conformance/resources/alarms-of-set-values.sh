# Load thresholds work on consumables and on fixed values too, and qstat -explain words each kind in its own way.
add_complex 'lic lic INT <= YES YES 0 0' 'ratio ratio DOUBLE <= YES YES 0 0' 'scratch scratch MEMORY <= YES YES 0 0' \
  'lease lease TIME <= YES NO 0 0' 'speed speed DOUBLE <= YES NO 0 0' 'cache cache MEMORY <= YES NO 0 0'
set_queue hostlist node1
quietly qconf -mattr exechost complex_values lic=2,ratio=1.5,scratch=1G,lease=100,speed=1.5,cache=2G node1
set_queue load_thresholds lic=3,ratio=3,scratch=3G,lease=200,speed=3,cache=3G,slots=5
await '! qselect -qs u | grep -q @'
run qstat -f -explain a

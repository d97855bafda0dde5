# nodes: 0
# The forms of a path, and lists of which a part is wrong.
add_project ocean; add_user alice; add_user bob
for option in '-sstnode /' '-mstnode /a=1' '-dstnode /a'; do eval "run qconf $option"; done
run qconf -astnode /ocean=10,/ocean/default=3,/staff=1,/staff/alice=4,/staff/guests=2,guests/bob=5,/ice/alice=2
for paths in / Root ocean/ staff/guests bob .staff.guests /staff//guests '*' '/*/alice' /staff/bob /none,/ocean /ocean,/none; do
  run qconf -sstnode "$paths"
done
for entries in /none=2,/ocean=8 /none=1 /ocean=-1 /ocean=1.5 /=5 staff.guests.bob=1 '/ocean=2 guests=010'; do
  run qconf -mstnode "$entries"
done
run qconf -astnode /ocean=7,.staff.default=6
for paths in /none /none,/ocean/default /staff alice /; do run qconf -dstnode "$paths"; done
run qconf -sst

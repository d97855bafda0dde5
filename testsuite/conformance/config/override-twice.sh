# A host or a group may have only one value for an attribute of a queue.
qconf -sq all.q | joined >queue.conf
set_keys queue.conf slots '1,[@allhosts=2],[@allhosts=3]'
for change in '-rattr queue slots 1,[node1=2],[node1=3] all.q' '-mattr queue slots [node1=2],[node1=3] all.q' '-Mq queue.conf'; do
  read -ra words <<<"$change"
  qconf "${words[@]}" 2>&1 | grep -o 'Value for .* defined'
  echo "exit ${PIPESTATUS[0]}"
done
only slots qconf -sq all.q

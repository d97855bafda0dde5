# A real Prometheus with the shipped files, made quicker: the dashboard has data, alerts come, and a failover is a gap.
# needs: curl jq prometheus
# shellcheck source=testsuite/system/metrics/busy.bash
source "${BASH_SOURCE[0]%/*}/busy.bash"
mkdir /srv/lab/prometheus && cp "$SGE_ROOT"/examples/prometheus/* "$testsuite/system/metrics/alerts.yml" /srv/lab/prometheus
quietly installer node2 -web
pushd /srv/lab/prometheus >/dev/null
carol qmon -token -read-only -lifetime 365d -name prometheus >sge-token
check 'promtool accepts the configuration and the rules' 'promtool check config prometheus.yml && promtool check rules sge-alerts.yml'
check 'the rules wake only for what lasts' 'promtool test rules alerts.yml'
sed -i 's/_interval: 30s/_interval: 1s/' prometheus.yml
sed -i '/alert: SgeHostFaulty/,/for:/s/for: .*/for: 1s/' sge-alerts.yml
(on_host node2 prometheus --config.file prometheus.yml --storage.tsdb.path data --web.listen-address 127.0.0.1:9090 &>log &)
popd >/dev/null

# query EXPRESSION [JQ_FILTER]: of each series that has a number. It fails if there is none.
query() {
  on_host node2 curl -fsS --data-urlencode "query=$1" http://127.0.0.1:9090/api/v1/query |
    jq -r ".data.result[] | select(.value[1] != \"NaN\") | ${2:-.value[1]}" | sort | grep .
}
firing() { query 'ALERTS{alertstate="firing"}' '.metric | "\(.alertname) \(.host // "-") \(.severity)"'; }
# Prints those that give nothing.
dashboard_queries() {
  jq -r '.panels[].targets[]?.expr' "$SGE_ROOT/examples/grafana/sge.json" |
    sed 's/$instance/127.0.0.1:9464/g; s/$__rate_interval/2m/g' >queries
  while read -r expression; do query "$expression" >/dev/null || echo "$expression"; done <queries
}

add_shadow node1 2
make_busy
await 'query "sge_jobs{state=\"suspended\"} == 1"'
considered
check 'a busy cluster raises no alert' '! firing'
check 'each metric that a rule reads is there' \
  '! grep -oE "\bsge_\w+[[{]" /srv/lab/prometheus/sge-alerts.yml | tr -d "[{" | sort -u |
    while read -r name; do query "$name" >/dev/null || echo "$name"; done | grep .'

kill_on node1 execd
await firing
run firing
await 'query "rate(sge_job_wait_seconds_count[2m]) > 0"'
run dashboard_queries
check 'the dashboard has queries, and finds its sge_webd' '(($(wc -l <queries) > 30)) && query sge_qmaster_info .metric.instance'

query 'sge_jobs' '"\(.metric.state) \(.value[1])"' >before
kill_on master qmaster
await 'query "sge_qmaster_info{host=\"node1\"}" && query "sge_host_up{host=\"node2\"} == 1"'
await 'firing | grep SgeMasterMoved'
check 'the new master has the same jobs' 'query sge_jobs "\"\(.metric.state) \(.value[1])\"" | diff before -'
run query sge_qmaster_info .metric.host
await '[[ $(firing | grep -c Faulty) == 1 ]] && firing | grep node1'
run firing

quietly on_host node2 qmod -d node1 -reason 'new disk'
await 'query "sge_host_faulty{host=\"node1\"} == 0"'
await '! firing | grep node1'
echo 'disabling the host ends its alert'

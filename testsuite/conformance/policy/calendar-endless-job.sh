# With reservations on, a job without a run time does not start before its queue closes.
write_wait_script
set_sched max_reservation 8 default_duration INFINITY
printf 'calendar_name outage\nyear %s=off\nweek NONE\n' "$(date -d '+2 days' +%d.%m.%Y)" >calendar
quietly qconf -Acal calendar
set_queue calendar outage
submit alice -N endless wait.sh
submit alice -N long -l h_rt=100:00:00 wait.sh
submit alice -N short -l h_rt=600 wait.sh
considered -l h_rt=60
run jobs_now

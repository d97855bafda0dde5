# A user signs in, watches a job's output, and manages her jobs in a browser.
# needs: chromium chromium-driver python3-selenium
file talk.sh <<'END'
#!/bin/sh
echo 'a warning' >&2
exec tail -c +1 -s 0.1 -f say
END
sge_webd
await 'alice qmon -print'
/usr/bin/python3 -Bu "${BASH_SOURCE[0]%/*}/user.py"

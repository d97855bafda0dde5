# A template's values reach the job whole, its placeholders expand, and its sources of options have an order.
# needs: python3-drmaa
cp "${BASH_SOURCE[0]%/*}"/{support,templates}.py .
printf '!fixed -A sites\nopen -v C=site\n' >"$SGE_ROOT/default/common/qtask"
run alice /usr/bin/python3 templates.py

# drmaa-python finds the library through settings.sh, and uses all of it.
# needs: python3-drmaa
cp "${BASH_SOURCE[0]%/*}/drmaa_python.py" .
run alice /usr/bin/python3 drmaa_python.py

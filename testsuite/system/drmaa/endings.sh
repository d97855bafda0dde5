# However a job of a session ends, and however soon, the session learns how.
# needs: python3-drmaa
cp "${BASH_SOURCE[0]%/*}"/{support,endings}.py .
bob qsub -h -b y true
run alice /usr/bin/python3 endings.py

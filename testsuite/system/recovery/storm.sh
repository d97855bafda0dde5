# A short storm; `./aimk test storm` runs a long one.
"${BASH_SOURCE[0]%/*}/../../storm/storm" 30 1 | grep -v '^#'

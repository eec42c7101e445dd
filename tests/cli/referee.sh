#!/bin/sh
# A referee for tests: referee.sh SEED PLAYER...
# Each player prints a number. Its points are that number, and from 0 to 9 more by the seed.
seed=$1
shift
for player; do
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    echo $(($(sh -c "$player") + seed / 65536 % 10))
done
